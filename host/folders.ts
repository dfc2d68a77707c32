import { createHash } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";

export function shortHash(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 12);
}

/** Where a host keeps things, under SLIPWAY_HOME. */
export function hostFolders(slipwayHome: string) {
  const root = join(slipwayHome, "host");
  const issues = join(root, "issues");
  return {
    slipwayHome,
    root,
    config: join(root, "config.json"),
    agentOptions: join(root, "agent-options.json"),
    adapter: (agent: string, version: string) => join(root, "adapters", `${agent}-${version}`),
    /** One for each enrolment, so that reports never go to a backend that they were not meant for. */
    outbox: (secret: string) => join(root, "outbox", shortHash(secret)),
    mirror: (remote: string) => join(root, "mirrors", `${shortHash(remote)}.git`),
    caches: (projectKey: string, remote: string) => join(root, "caches", `${projectKey}-${shortHash(remote)}`),
    issue: (key: string, transcriptId: string) => issueFolders(join(issues, `${key}-${shortHash(transcriptId)}`)),
    /** Without the folders that were set aside, whose names have a suffix. */
    issues: () =>
      (existsSync(issues) ? readdirSync(issues) : [])
        .filter((name) => !name.includes("."))
        .map((name) => issueFolders(join(issues, name))),
    trash: join(root, "trash"),
  };
}
export type HostFolders = ReturnType<typeof hostFolders>;

/** The agent writes `checkout`, `home` and `agent`. Each is a mount of its own, so it cannot be swapped for a link. */
function issueFolders(root: string) {
  return {
    root,
    checkout: join(root, "checkout"),
    home: join(root, "home"),
    agent: (name: string) => join(root, "agents", name),
    attachments: join(root, "attachments"),
    /** The git settings that the host's own commands use in the checkout. */
    gitSettings: join(root, "git-settings"),
    notes: join(root, "notes.json"),
    ledger: join(root, "ledger.json"),
  };
}
export type IssueFolders = ReturnType<typeof issueFolders>;
