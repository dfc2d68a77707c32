import type { Command } from "commander";
import { api } from "../../convex/_generated/api";
import { signIn } from "../account";
import { JSON_FLAG, type JsonOption, show, table } from "../output";

export function defineList(host: Command): void {
  host
    .command("list")
    .description("list the workspace's hosts")
    .option(...JSON_FLAG)
    .action(list);
}

async function list(options: JsonOption): Promise<void> {
  const { client, scope } = await signIn();
  const hosts = (await client.query(api.hosts.list, scope)).map(
    ({ name, owner, online, shared, profile, ...host }) => ({
      ...{ name, owner, online, shared },
      draining: host.draining ?? false,
      banned: host.banned ?? false,
      problem: host.problem ?? null,
      projects: host.projects ?? null,
      version: profile?.version ?? null,
      confinement: profile?.confinement ?? null,
      agents: profile?.agents ?? [],
      runs: host.runs.map(({ key }) => key),
    }),
  );
  const rows = hosts.map((host) => [
    host.name,
    host.banned ? "banned" : `${host.online ? "online" : "offline"}${host.draining ? ", draining" : ""}`,
    host.shared ? "shared" : host.owner,
    host.confinement ?? "",
    host.agents.flatMap((agent) => (agent.problem ? [] : agent.name)).join(", "),
    host.problem ?? host.runs.join(", "),
  ]);
  show(options, hosts, table(rows) || "No hosts yet. Add one with `slipway host code`.");
}
