import { PassThrough } from "node:stream";
import { trackingUpdates } from "../git/checkout";
import type { Git } from "../git/git";
import type { RemoteState } from "../git/mirror";

// A git alias, so that it runs under the host's settings. Only the files that differ are looked at, unless git refuses
// because the set-up script has changed one of them.
const SCRIPT = [
  "alias.standby=!set -e",
  'read -r branch; [ -z "$branch" ] || git switch --quiet --create "$branch"',
  'read -r from to; [ -n "$to" ] || exit 0',
  '[ "$from" = "$to" ] || git read-tree -m -u "$from" "$to" || git read-tree --reset -u "$to"',
  "git update-ref --stdin",
].join("; ");

/** A command that waits in a spare's sandbox to hear its branch and commit, since entering a sandbox takes longer than both. */
export class Standby {
  private readonly input = new PassThrough();
  private readonly done: Promise<unknown>;

  constructor(
    git: Git,
    private readonly at: RemoteState,
  ) {
    this.done = git.run(["-c", SCRIPT, "standby"], { input: this.input });
    this.done.catch(() => {});
  }

  /** First. The name is empty for a planner, which has no branch. */
  createBranch(branch: string): void {
    this.input.write(`${branch}\n`);
  }

  /** Second: moves the checkout and `origin/*` to what the remote holds now. */
  async moveTo(remote: RemoteState, branch: string): Promise<void> {
    const [from, to] = [this.at.base.sha, remote.branchSha ?? remote.base.sha];
    const updates = trackingUpdates(remote, branch);
    const unmoved = updates === trackingUpdates(this.at, branch);
    this.input.end(unmoved ? "\n" : `${from} ${to}\n${updates}update HEAD ${to}\n`);
    await this.done;
  }

  async dismiss(): Promise<void> {
    this.input.end();
    await this.done.catch(() => {});
  }
}
