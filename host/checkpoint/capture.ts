import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Checkout } from "../git/checkout";
import { commitSnapshot } from "../git/snapshot";
import type { Box } from "../sandbox/box";
import type { SavedWork } from "./archive";
import { stagedBlobs, type Work } from "./inspect";
import { packFiles } from "./tar";

const STASH_LOG = "logs/refs/stash";
const OPERATION_HEADS = [
  "MERGE_HEAD",
  "CHERRY_PICK_HEAD",
  "REVERT_HEAD",
  "REBASE_HEAD",
  "ORIG_HEAD",
  "MERGE_AUTOSTASH",
];

/** What git keeps about an operation in progress, and the list of stashes. */
const OPERATION_FILES = [
  ...OPERATION_HEADS,
  "rebase-merge",
  "rebase-apply",
  "sequencer",
  "MERGE_MSG",
  "MERGE_MODE",
  STASH_LOG,
];

/** Everything in a checkpoint but the session. */
export async function captureWork(checkout: Checkout, box: Box, work: Work): Promise<SavedWork> {
  const { git, remote, folders } = checkout;
  const { branch, seen, foreign, rest, pullRequest } = checkout.notes;
  const gitDir = join(folders.checkout, ".git");
  const [files, operation, stashes] = await Promise.all([
    commitSnapshot(git, work.snapshot, "Checkpoint"),
    packFiles(box, gitDir, OPERATION_FILES),
    existsSync(join(gitDir, STASH_LOG)) ? git.attempt(["rev-list", "--walk-reflogs", "refs/stash"]) : "",
  ]);

  // Those files name commits that no ref may lead to: an autostash, or the steps that a rebase has still to take.
  const named = new Set(
    [...`${operation.toString("latin1")} ${stashes} ${seen} ${foreign}`.matchAll(/\b[0-9a-f]{40}\b/g)].flat(),
  );
  const checked = named.size > 0 ? await git.run(["cat-file", "--batch-check"], { input: [...named].join("\n") }) : "";
  const commits = [...checked.matchAll(/^([0-9a-f]{40}) commit /gm)].map(([, sha]) => sha);
  const tips = [files, ...work.refs.map(([, sha]) => sha), ...commits, ...stagedBlobs(work)];
  // Only the base is taken for granted: another host's mirror may lack anything else that this one has.
  const input = [...tips, `^${remote.base.sha}`, ""].join("\n");
  return {
    layout: {
      base: remote.base.sha,
      head: work.snapshot.head,
      headRef: work.headRef,
      files,
      refs: work.refs,
      index: work.index.map((entry) => `${entry}\0`).join(""),
      notes: { branch, seen, foreign, rest, pullRequest },
    },
    pack: await git.bytes(["pack-objects", "--revs", "--stdout", "-q"], { input }),
    operation,
  };
}
