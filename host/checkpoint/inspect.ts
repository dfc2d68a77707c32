import { existsSync } from "node:fs";
import { join } from "node:path";
import { type IssueFolders, shortHash } from "../folders";
import { type Git, GitError, requireSha } from "../git/git";
import { fingerprint, type Snapshot, takeSnapshot } from "../git/snapshot";

/** All the work in a checkout: its files, its local branches, tags and stash, and its index. */
export interface Work {
  snapshot: Snapshot;
  headRef?: string;
  refs: [name: string, sha: string][];
  /** How the index differs from HEAD, as entries for `update-index --index-info`. Paths are bytes, read as latin1. */
  index: string[];
  /** Paths with work that a checkpoint cannot hold. */
  leftOut: string[];
  /** Equal for equal work. */
  signature: string;
}

const NO_ENTRY = `0 ${"0".repeat(40)} 0`;
const GITLINK = "160000";
const ATTEMPTS = 3;

const pathOf = (entry: string): string => entry.slice(entry.indexOf("\t") + 1);

const records = (output: Buffer): string[] => output.toString("latin1").split("\0").filter(Boolean);

/** Reads only, so the agent may be at work. If it commits in the middle, the reading starts again. */
export async function inspect(checkout: { git: Git; folders: IssueFolders }): Promise<Work> {
  const { git, folders } = checkout;
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const snapshot = await takeSnapshot(checkout);
    const { staged } = snapshot;
    const [listing, entries] = await Promise.all([
      git.run(["for-each-ref", "--format=%(refname) %(objectname) %(HEAD)", "refs/heads", "refs/tags", "refs/stash"]),
      git.bytes(["ls-files", "--stage", "-z"]).then(records),
    ]);
    const rows = listing
      .split("\n")
      .filter(Boolean)
      .map((line) => line.split(" "));
    const [headRef, headSha = snapshot.head] = rows.find(([, , current]) => current === "*") ?? [];
    if (headSha !== snapshot.head) continue;

    const refs = rows.map(([name = "", sha]): [string, string] => [name, requireSha(sha)]);
    const changed = new Set(staged);
    const index = [
      ...staged.map((path) => `${NO_ENTRY}\t${path}`),
      ...entries.filter((entry) => changed.has(pathOf(entry))),
    ];
    // The host never runs git in a nested repository, so it cannot tell whether one holds work.
    const nested = entries
      .filter((entry) => entry.startsWith(GITLINK))
      .map((entry) => Buffer.from(pathOf(entry), "latin1").toString())
      .filter((path) => existsSync(join(folders.checkout, path, ".git")));
    const leftOut = [...snapshot.skipped, ...nested.map((path) => `${path}/`)];
    const signature = shortHash(JSON.stringify([fingerprint(snapshot), headRef, refs, index, leftOut]));
    return { snapshot, headRef, refs, index, leftOut, signature };
  }
  throw new GitError("The agent kept committing while its checkout was being read.");
}

/** The blobs that only the index leads to. */
export function stagedBlobs({ index }: Work): string[] {
  return index
    .filter((entry) => !entry.startsWith("0 ") && !entry.startsWith(GITLINK))
    .map((entry) => requireSha(entry.split(" ")[1]));
}
