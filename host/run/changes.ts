import { errorMessage } from "../../convex/domain/refusal";
import type { Checkout } from "../git/checkout";
import { DIFF, forkPoint } from "../git/diff";
import { fingerprint, type Snapshot } from "../git/snapshot";
import type { Run } from "./context";

const PATCH_BYTES = 5 * 1024 * 1024;

/** Keeps the board's view of an issue's whole diff up to date. */
export class ChangeReporter {
  private reported = "";

  constructor(
    private readonly run: Run,
    private readonly checkout: Checkout,
  ) {}

  async report(snapshot: Snapshot): Promise<void> {
    const state = `${fingerprint(snapshot)} ${this.checkout.notes.seen}`;
    if (state !== this.reported) await this.send(snapshot);
    this.reported = state;
  }

  private async send(snapshot: Snapshot): Promise<void> {
    const { git, remote, notes } = this.checkout;
    const range = [await forkPoint(git, remote.base.sha, snapshot.head), snapshot.dirtyTree ?? snapshot.head];
    const output = await git.bytes([...DIFF, "--shortstat", "--patch", ...range], { maxBytes: PATCH_BYTES });
    const stats = output.subarray(0, output.indexOf("\n\n")).toString();
    const patch = output.subarray(stats.length + "\n\n".length);
    if (!stats || fingerprint(snapshot) === notes.pristine)
      return this.run.report({ type: "changes", unpublished: false });

    // A patch that is cut short ends with a whole file, so that it still parses.
    const whole = output.length < PATCH_BYTES ? patch : patch.subarray(0, patch.lastIndexOf("\ndiff --git ") + 1);
    const { transcript } = this.run;
    const stored = await this.run
      .upload("changes.patch", Buffer.from(transcript.safe(whole.toString(), 2 * PATCH_BYTES)))
      .catch((error: unknown) => {
        transcript.notice(`Could not store the diff, so Changes cannot show it. ${errorMessage(error)}`, "error");
      });
    const count = (word: string): number => Number(new RegExp(`(\\d+) ${word}`).exec(stats)?.[1] ?? 0);
    const counts = { files: count("file"), additions: count("insertion"), deletions: count("deletion") };
    this.run.report({
      type: "changes",
      changes: stored ? { patchId: stored.id, ...counts } : undefined,
      unpublished: snapshot.dirtyTree !== undefined || snapshot.head !== notes.seen,
    });
  }
}
