import { createHash } from "node:crypto";
import { join } from "node:path";

export function shortHash(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 12);
}

/** Where a host keeps things, under SLIPWAY_HOME. */
export function hostFolders(slipwayHome: string) {
  const root = join(slipwayHome, "host");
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
    issue: (key: string, transcriptId: string) =>
      issueFolders(join(root, "issues", `${key}-${shortHash(transcriptId)}`)),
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
  };
}
export type IssueFolders = ReturnType<typeof issueFolders>;
