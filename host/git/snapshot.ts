import { randomUUID } from "node:crypto";
import { accessSync, constants, lstatSync } from "node:fs";
import { join } from "node:path";
import { type Git, GitError, requireSha } from "./git";

/** The checkout's work at one moment. */
export interface Snapshot {
  head: string;
  /** The branch that HEAD is on, or "(detached)". */
  branch: string;
  /** The paths at which the index differs from `head`. They are bytes, read as latin1. */
  staged: string[];
  /** The files as they are on disk, when they differ from `head`. */
  dirtyTree?: string;
  /** Paths that are not in it: large untracked files, nested repositories, and what cannot be read. */
  skipped: string[];
}

/** An untracked file past this size is build output or data, and would be paid for in every snapshot. */
const UNTRACKED_BYTES = 10 * 1024 * 1024;

/** Equal for equal work. */
export function fingerprint({ head, dirtyTree }: Snapshot): string {
  return dirtyTree ? `${head} ${dirtyTree}` : head;
}

// A git alias, so that the copy is made inside the sandbox, where a link in the index's place leads nowhere. The copy
// keeps the index's time, by which git knows which files may have changed within the second that it was written.
const WRITE_TREE = [
  "alias.snapshot=!trap 'rm -f \"$GIT_INDEX_FILE\"' EXIT",
  'cp -p "$GIT_DIR/index" "$GIT_INDEX_FILE"',
  "git update-index --add --remove --replace -z --stdin && git write-tree && git rev-parse HEAD 'HEAD^{tree}'",
].join("; ");

type Place = { git: Git; folders: { checkout: string } };

/** Leaves the agent's index and files alone. A file may vanish while the agent is writing, so a failure is tried again. */
export async function takeSnapshot(place: Place, attempts = 4): Promise<Snapshot> {
  return snapshotOnce(place).catch((error: unknown) => {
    if (attempts === 1 || !(error instanceof GitError)) throw error;
    return takeSnapshot(place, attempts - 1);
  });
}

/** A file that is gone fits, as a deletion. */
function fits(path: Buffer, { tracked }: { tracked: boolean }): boolean {
  try {
    const file = lstatSync(path);
    if (file.isFile()) accessSync(path, constants.R_OK);
    return tracked || (!file.isDirectory() && file.size <= UNTRACKED_BYTES);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "EACCES";
  }
}

const STATUS = [
  ...["--no-optional-locks", "status", "--porcelain=v2", "-z", "--branch", "--no-renames"],
  ...["--untracked-files=all", "--ignore-submodules=dirty"],
];

/** A changed, an unmerged or an untracked path. The first two have a letter each for the index and the file. */
const ENTRY = /^(?:1 (..)(?: \S+){6}|(u) ..(?: \S+){8}|\?) (.+)$/s;

/** One process for a clean checkout. `git add` is avoided, since it runs git under nested repositories' config. */
async function snapshotOnce({ git, folders }: Place): Promise<Snapshot> {
  // Names are bytes, which latin1 carries unchanged.
  const lines = (await git.bytes(STATUS)).toString("latin1").split("\0");
  const header = (name: string): string | undefined =>
    lines.find((line) => line.startsWith(`# branch.${name} `))?.split(" ")[2];
  const root = Buffer.from(`${folders.checkout}/`);
  const [paths, staged, skipped]: [string[], string[], string[]] = [[], [], []];
  for (const line of lines) {
    const [, letters, unmerged, path] = ENTRY.exec(line) ?? [];
    if (path === undefined) continue;
    if (unmerged || (letters && !/^\.[^A]/.test(letters))) staged.push(path);
    if (letters?.endsWith(".")) continue;
    const name = Buffer.from(path, "latin1");
    if (fits(Buffer.concat([root, name]), { tracked: !line.startsWith("?") })) paths.push(path);
    else skipped.push(name.toString());
  }
  const found = { head: requireSha(header("oid")), branch: Buffer.from(header("head") ?? "", "latin1").toString() };
  if (paths.length + staged.length === 0) return { ...found, staged, skipped };

  const output = await git.run(["-c", WRITE_TREE, "snapshot"], {
    input: Buffer.from([...new Set(paths)].map((path) => `${path}\0`).join(""), "latin1"),
    env: { GIT_INDEX_FILE: join(folders.checkout, ".git", `index-${randomUUID()}`) },
  });
  const [tree, head, headTree] = output.split("\n");
  if (head !== found.head) throw new GitError("The agent kept committing while its checkout was being read.");
  return { ...found, dirtyTree: tree === headTree ? undefined : requireSha(tree), staged, skipped };
}

/** A commit that holds the snapshot. No branch moves. */
export async function commitSnapshot(git: Git, { head, dirtyTree }: Snapshot, message: string): Promise<string> {
  return dirtyTree ? requireSha(await git.run(["commit-tree", dirtyTree, "-p", head], { input: message })) : head;
}
