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
  const hosts = (await client.query(api.hosts.list, scope)).map(({ name, owner, online, shared, profile }) => ({
    ...{ name, owner, online, shared },
    confinement: profile?.confinement ?? null,
    agents: profile?.agents ?? [],
  }));
  const rows = hosts.map(({ name, owner, online, shared, confinement, agents }) => [
    ...[name, online ? "online" : "offline", shared ? "shared" : owner, confinement ?? ""],
    agents.flatMap((agent) => (agent.problem ? [] : agent.name)).join(", "),
  ]);
  show(options, hosts, table(rows) || "No hosts yet. Add one with `slipway host code`.");
}
