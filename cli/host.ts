import { existsSync } from "node:fs";
import { homedir, hostname } from "node:os";
import { join, resolve } from "node:path";
import type { Command } from "commander";
import { api } from "../convex/_generated/api";
import { newSecret } from "../convex/domain/credential";
import { LIMITS } from "../convex/domain/limits";
import { parseProjectKey } from "../convex/domain/names";
import { errorMessage } from "../convex/domain/refusal";
import { editConfig, type Grants, grantsFor, readConfig } from "../host/config";
import { hostFolders } from "../host/folders";
import { httpClient } from "../host/http";
import { readJson, writeJson } from "../host/json-file";
import { grantWarnings } from "../host/sandbox/grants";
import { version } from "../package.json";
import { signIn } from "./account";
import { DEFAULT_CONCURRENCY, hostSummary, log, shutdownSignal, TRUST_FLAG, untilAborted } from "./daemon";
import { openHome } from "./home";
import { parseOrigin, repeated, wholeNumber } from "./input";
import { holdLock } from "./lock";
import { JSON_FLAG, type JsonOption, show, table, warn } from "./output";

interface Enrolment {
  url: string;
  secret: string;
}

const enrolmentPath = (home: string): string => join(hostFolders(home).root, "enrolment.json");

export function define(host: Command): void {
  host.description("add machines that run agents");
  host
    .command("code")
    .description("make a single-use code that enrols a host of yours")
    .option(...JSON_FLAG)
    .action(code);
  host
    .command("connect <url> <code>")
    .description("enrol this machine")
    .option("--name <name>", "how the board shows it", hostname())
    .option(...JSON_FLAG)
    .action(connect);
  host
    .command("run")
    .description("take runs on this machine until stopped")
    .option("--concurrency <number>", "runs at once", wholeNumber(1, LIMITS.concurrency), DEFAULT_CONCURRENCY)
    .option("--shared", "take every member's issues, with this machine's agent logins")
    .option(...TRUST_FLAG)
    .action(run);
  host
    .command("list")
    .description("list the workspace's hosts")
    .option(...JSON_FLAG)
    .action(list);
  host
    .command("allow <project>")
    .description("let a project's runs on this machine reach more than the sandbox gives")
    .option("--read <path>", "a file or folder to read", repeated)
    .option("--write <path>", "a file, folder or socket to write", repeated)
    .option("--env <name>", "one of the host's variables", repeated)
    .option("--reset", "first take back all that was allowed")
    .option(...JSON_FLAG)
    .action(allow);
}

async function code(options: JsonOption): Promise<void> {
  const { client, scope, publicUrl } = await signIn();
  const code = await client.mutation(api.hosts.code, scope);
  const steps = `  slipway host connect ${publicUrl} ${code}\n  slipway host run`;
  show(options, { code }, `Within ten minutes, run these on the new host:\n\n${steps}`);
}

async function connect(
  address: string,
  code: string,
  { name, ...options }: JsonOption & { name: string },
): Promise<void> {
  const [url, secret, home] = [parseOrigin(address), newSecret(), openHome()];
  const workspace = await httpClient(url).mutation(api.hosts.enrol, { code, name, secret });
  writeJson(enrolmentPath(home), { url, secret } satisfies Enrolment);
  show(options, { url, name, workspace }, `${name} is now a host of ${workspace}. Start it with \`slipway host run\`.`);
}

async function run({
  concurrency,
  shared = false,
  trustAgents = false,
}: {
  concurrency: number;
  shared?: boolean;
  trustAgents?: boolean;
}): Promise<void> {
  const slipwayHome = openHome();
  await holdLock(slipwayHome, "host", () => "`slipway host run`");
  const enrolment = readJson<Enrolment>(enrolmentPath(slipwayHome));
  if (!enrolment)
    throw new Error(
      "This machine is not enrolled. Get a code with `slipway host code`, then run `slipway host connect URL CODE` here.",
    );

  const shutdown = shutdownSignal();
  const onRefused = (error: Error): void => {
    log(`The backend refused this host: ${errorMessage(error)}`);
    process.exitCode = 1;
    shutdown.abort();
  };
  log(`Connecting to ${enrolment.url}`);
  const { startHost } = await import("../host");
  const { signal } = shutdown;
  const host = await startHost({
    ...enrolment,
    slipwayHome,
    version,
    concurrency,
    shared,
    trustAgents,
    signal,
    log,
    onRefused,
  }).catch((error: unknown) => (signal.aborted ? process.exit() : Promise.reject(error)));
  console.log(
    [`Taking ${shared ? "everyone's" : "your"} issues, ${concurrency} at a time.`, ...hostSummary(host)].join("\n"),
  );
  await untilAborted(signal);
  await host.stop();
  process.exit();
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

function existingPath(input: string): string {
  const path = resolve(input.replace(/^~(?=\/|$)/, homedir()));
  if (!existsSync(path)) throw new Error(`${path} does not exist on this machine.`);
  return path;
}

function variableName(input: string): string {
  if (/^[A-Za-z_]\w*$/.test(input.trim())) return input.trim();
  throw new Error("--env takes only a variable's name. Its value comes from the environment that the host runs in.");
}

function allow(project: string, options: JsonOption & Partial<Grants> & { reset?: boolean }): void {
  const [key, folders] = [parseProjectKey(project), hostFolders(openHome())];
  const added = {
    read: (options.read ?? []).map(existingPath),
    write: (options.write ?? []).map(existingPath),
    env: (options.env ?? []).map(variableName),
  };
  editConfig(folders, (config) => {
    if (options.reset) delete config.grants[key];
    const old = grantsFor(config, key);
    const joined = (kind: keyof Grants): string[] => [...new Set([...old[kind], ...added[kind]])];
    config.grants[key] = { read: joined("read"), write: joined("write"), env: joined("env") };
  });
  for (const warning of grantWarnings(added, folders.slipwayHome)) warn(`Warning: ${warning}`);
  const grants = grantsFor(readConfig(folders), key);
  const rows = (["read", "write", "env"] as const).flatMap((kind) => grants[kind].map((value) => [kind, value]));
  show(options, grants, table(rows) || `${key} gets only what the sandbox gives.`);
}
