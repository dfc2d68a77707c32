import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { shortHash } from "../folders";
import { Turns } from "../waiting";
import { Git, GitError, type GitOptions } from "./git";
import { remoteFailure } from "./remote-failure";

const ASK_TIMEOUT_MS = 60_000;

export interface RemoteState {
  base: { name: string; sha: string };
  /** The tip of the branch, if the remote has it. */
  branchSha?: string;
}

type Progress = Pick<GitOptions, "signal" | "onProgress">;

/** Git with the host's own settings and credentials. Never point it at a checkout. */
function hostGit(gitDir: string): Git {
  const quiet = { GIT_TERMINAL_PROMPT: "0", GCM_INTERACTIVE: "never", LC_ALL: "C" };
  const stall = { GIT_HTTP_LOW_SPEED_LIMIT: "1", GIT_HTTP_LOW_SPEED_TIME: "300" };
  return new Git((args) => ({
    file: "git",
    args: ["-c", "core.hooksPath=/dev/null", ...args],
    options: { cwd: dirname(gitDir), env: { ...stall, ...process.env, ...quiet, GIT_DIR: gitDir } },
  }));
}

/**
 * A bare copy of one repository, which only the host writes. Checkouts borrow its objects, so it never prunes.
 * The remote's URL is given to each command and not stored, since it may hold a credential.
 */
export class Mirror {
  readonly git: Git;
  readonly objects: string;
  private readonly writers = new Turns();

  constructor(
    private readonly path: string,
    private readonly remote: string,
  ) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    this.git = hostGit(path);
    this.objects = join(path, "objects");
  }

  private async create(): Promise<void> {
    if (existsSync(this.path)) return;
    const draft = `${this.path}.new`;
    rmSync(draft, { recursive: true, force: true });
    await hostGit(draft).run(["init", "--quiet", "--bare", "--template="], { env: { GIT_DEFAULT_HASH: "sha1" } });
    await hostGit(draft).run(["config", "gc.pruneExpire", "never"]);
    renameSync(draft, this.path);
  }

  private async onRemote(action: "read" | "push to", args: string[], options: GitOptions): Promise<string> {
    return this.git.run(args, options).catch((error: unknown) => {
      throw error instanceof GitError ? new GitError(remoteFailure(action, this.remote, error.message)) : error;
    });
  }

  /** Asks the remote where the base and the branch are now, and fetches only what has moved. */
  async sync(baseName: string | undefined, branch: string, progress: Progress): Promise<RemoteState> {
    if (!existsSync(this.path)) await this.writers.take(() => this.create());
    const wanted = ["HEAD", ...[baseName ?? [], branch].flat().map((name) => `refs/heads/${name}`)];
    const ask = { signal: progress.signal, timeout: ASK_TIMEOUT_MS };
    const listing = await this.onRemote("read", ["ls-remote", "--symref", "--", this.remote, ...wanted], ask);
    const shas = new Map([...listing.matchAll(/^([0-9a-f]{40})\t(.+)$/gm)].map(([, sha, ref]) => [ref, sha]));

    const name = baseName ?? /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(listing)?.[1];
    const sha = shas.get(baseName ? `refs/heads/${baseName}` : "HEAD");
    if (!name || !sha) throw new GitError(missingBase(baseName, shas.has("HEAD")));
    if (name === branch) throw new GitError(`The issue's branch and its base are both ${branch}. Choose another base.`);
    const branchSha = shas.get(`refs/heads/${branch}`);

    const tips: [string, string][] = branchSha
      ? [
          [name, sha],
          [branch, branchSha],
        ]
      : [[name, sha]];
    if ((await this.missing(tips)).length > 0) await this.writers.take(() => this.fetch(tips, progress));
    // A force-push between the question and the fetch can take a commit away.
    if ((await this.missing(tips)).length > 0) return this.sync(baseName, branch, progress);
    return { base: { name, sha }, branchSha };
  }

  private readonly whole = new Set<string>();

  /** A commit counts once a ref leads to it: an interrupted fetch can leave one without its files. */
  private async missing(tips: [string, string][]): Promise<string[]> {
    const names: string[] = [];
    for (const [name, sha] of tips) {
      if (
        !this.whole.has(sha) &&
        (await this.git.attempt(["rev-list", "--quiet", "--objects", sha, "--not", "--all"])) === undefined
      ) {
        names.push(name);
      } else this.whole.add(sha);
    }
    return names;
  }

  private async fetch(tips: [string, string][], progress: Progress): Promise<void> {
    const refspecs = (await this.missing(tips)).map((name) => `+refs/heads/${name}:${keptRef("remote", name)}`);
    if (refspecs.length === 0) return;
    const flags = ["--progress", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
    await this.onRemote("read", ["fetch", ...flags, "--", this.remote, ...refspecs], progress);
  }

  /** Takes in a pack of a checkout's commits, checking every object. */
  async receive(branch: string, sha: string, pack: Uint8Array): Promise<void> {
    await this.git.run(["unpack-objects", "-q", "--strict"], { input: pack });
    await this.keep(branch, sha);
  }

  async keep(branch: string, sha: string): Promise<void> {
    await this.git.run(["update-ref", keptRef("published", branch), sha]);
  }

  /** Resolves to false if the remote branch is no longer at `expected`, which is undefined for a new branch. */
  async push(branch: string, sha: string, expected: string | undefined, signal: AbortSignal): Promise<boolean> {
    const ref = `refs/heads/${branch}`;
    const flags = [`--force-with-lease=${ref}:${expected ?? ""}`, "--no-follow-tags", "--no-recurse-submodules"];
    try {
      await this.onRemote("push to", ["push", ...flags, "--", this.remote, `${sha}:${ref}`], { signal });
      return true;
    } catch (error) {
      if (error instanceof GitError && /\(stale info\)|but expected [0-9a-f]{40}/.test(error.message)) return false;
      throw error;
    }
  }
}

/** Flat names, so that `a` and a later `a/b` cannot collide. */
function keptRef(kind: "remote" | "published", branch: string): string {
  return `refs/${kind}/${shortHash(branch)}`;
}

function missingBase(baseName: string | undefined, hasCommits: boolean): string {
  if (baseName && hasCommits) return `The repository has no branch ${baseName}. Correct the base branch, then Retry.`;
  return "The repository is empty, or has no default branch. Push a first commit or set the base branch, then Retry.";
}
