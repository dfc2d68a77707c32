import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Command } from "commander";
import { execa } from "execa";
import { api } from "../convex/_generated/api";
import { agentLabel } from "../convex/domain/names";
import { errorMessage } from "../convex/domain/refusal";
import { remoteUrl, repositoryName } from "../convex/domain/repository";
import { isOlder, versionProblem } from "../convex/domain/version";
import { listAgents } from "../host/agents/registry";
import { diskProblem } from "../host/disk";
import { hostFolders } from "../host/folders";
import { Mirror } from "../host/git/mirror";
import { httpClient } from "../host/http";
import { probeConfinement } from "../host/sandbox/confinement";
import { version } from "../package.json";
import { findEnrolment } from "./enrolment";
import { openHome } from "./home";
import { JSON_FLAG, type JsonOption, paint, printable } from "./output";

/** `detail` gives the cause and the remedy for anything but "ok". A host works despite a warning. */
interface Check {
  name: string;
  result: "ok" | "warning" | "failed";
  detail: string;
}

/** Passes with the text that `probe` resolves to, and fails with the error that it throws. */
async function check(
  name: string,
  probe: () => Promise<string>,
  otherwise: Check["result"] = "failed",
): Promise<Check> {
  return probe().then(
    (detail) => ({ name, result: "ok", detail }),
    (error: unknown) => ({ name, result: otherwise, detail: errorMessage(error) }),
  );
}

function unless(problem: string | undefined, fine: string): string {
  if (problem) throw new Error(problem);
  return fine;
}

const OLDEST_GIT = "2.31";

async function gitVersion(): Promise<string> {
  const { stdout } = await execa("git", ["--version"], { reject: false });
  const [found] = /\d+\.\d+(\.\d+)?/.exec(stdout ?? "") ?? [];
  if (!found) throw new Error(`git is not installed. Install git ${OLDEST_GIT} or later.`);
  const tooOld = isOlder(found, OLDEST_GIT);
  return unless(tooOld ? `git ${found} is too old. Install ${OLDEST_GIT} or later.` : undefined, found);
}

async function tarVersion(): Promise<string> {
  const { failed } = await execa("tar", ["--version"], { reject: false });
  return unless(failed ? "tar is not installed, and checkpoints need it. Install it." : undefined, "Installed.");
}

async function sandbox(): Promise<string> {
  const confinement = await probeConfinement(false);
  const asking =
    confinement.kind === "asking" ? `${confinement.reason} Until then, people approve each command.` : undefined;
  return unless(asking, "Works.");
}

async function agentChecks(home: string): Promise<Check[]> {
  const agents = await listAgents(hostFolders(home));
  const unready = agents.some(({ problem }) => !problem) ? "warning" : "failed";
  return agents.map(({ name, problem }) => ({
    name: agentLabel(name),
    result: problem ? unready : "ok",
    detail: problem ?? "Ready.",
  }));
}

async function remoteAccess(url: string): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), "slipway-doctor-"));
  await new Mirror(join(folder, "empty.git")).checkAccess({ url }).finally(() => rmSync(folder, { recursive: true }));
  return "Can fetch and push.";
}

/** The backend, and then each repository that it may ask this host to work on. */
async function backendChecks(home: string): Promise<Check[]> {
  let remotes: Promise<Check>[] = [];
  const backend = await check("Backend", async () => {
    const enrolment = findEnrolment(home);
    if (!enrolment)
      throw new Error("This machine is no host yet. Run `slipway start`, or `slipway host connect URL CODE`.");
    const client = httpClient(enrolment.url);
    const token = await client.action(api.auth.token, { secret: enrolment.secret }).catch((error: unknown) => {
      throw new Error(`${errorMessage(error)} Check that it is running, and this machine's network.`);
    });
    if (!token)
      throw new Error(`${enrolment.url} does not know this host. Enrol it with \`slipway host connect URL CODE\`.`);
    client.setAuth(token);
    unless(versionProblem(version, await client.query(api.hosts.oldestVersion, {})), "");
    remotes = (await client.query(api.hosts.projects, {})).map(({ key, repository, viaApp }) =>
      check(`${key} (${repositoryName(repository)})`, async () =>
        viaApp ? "Uses the GitHub App's token." : remoteAccess(remoteUrl(repository, process.env.GIT_REMOTE_BASE)),
      ),
    );
    return `${enrolment.url} accepts this host.`;
  });
  return [backend, ...(await Promise.all(remotes))];
}

const MARKS = { ok: paint("green", "ok     "), warning: paint("yellow", "warning"), failed: paint("red", "failed ") };

export function define(command: Command): void {
  command
    .description("check that this machine can run agents, and say how to mend what it lacks")
    .option(...JSON_FLAG)
    .action(async ({ json }: JsonOption) => {
      const home = openHome();
      const found = await Promise.all([
        check("git", gitVersion),
        check("tar", tarVersion),
        check("Sandbox", sandbox, "warning"),
        check("Disk", async () => unless(diskProblem(home), "Has room.")),
        agentChecks(home),
        backendChecks(home),
      ]);
      const checks = found.flat();
      const line = ({ name, result, detail }: Check): string =>
        `${MARKS[result]}  ${printable(`${name}: ${detail}`).replaceAll("\n", "\n         ")}`;
      console.log(json ? JSON.stringify(checks) : checks.map(line).join("\n"));
      if (checks.some(({ result }) => result === "failed")) process.exitCode = 1;
    });
}
