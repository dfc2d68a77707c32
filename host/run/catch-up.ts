import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Checkout } from "../git/checkout";
import { returnToBranch, takeInRemote } from "../git/integrate";
import { fingerprint, type Snapshot, takeSnapshot } from "../git/snapshot";
import type { Run } from "./context";
import type { Workplace } from "./prepare";
import { conflictRequest, newBranchNote, OTHERS_PUSHED } from "./prompts";
import type { Questions } from "./questions";
import { needsSetup, runSetup } from "./setup";

/** Takes in other people's commits and runs the set-up script. Resolves to what the agent needs to be told. */
export async function catchUp(run: Run, workplace: Workplace, questions: Questions): Promise<string[]> {
  const { checkout } = workplace;
  const { remote, notes } = checkout;
  const news = checkout.movedOn ? [newBranchNote(notes.branch, remote.base.name)] : [];
  if (!run.order.continued && existsSync(join(run.folders.checkout, ".gitmodules"))) {
    run.transcript.notice(
      "This repository has submodules, which are not checked out. The set-up script can fetch public ones.",
    );
  }
  const pushedTo = remote.branchSha !== undefined && remote.branchSha !== notes.seen && !checkout.unfinishedOperation();
  if (!pushedTo && !needsSetup(run, workplace)) return news;

  // Neither of these is a change by the agent, so neither must lead to publishing.
  const atRest = checkout.untouched || fingerprint(await takeSnapshot(checkout)) === notes.rest;
  try {
    if (pushedTo) {
      await gatherWork(run, checkout);
      const conflict = await takeInRemote(checkout);
      news.push(conflict ? conflictRequest(conflict, notes.branch) : OTHERS_PUSHED);
    }
    await runSetup(run, workplace, questions);
  } finally {
    const after = await takeSnapshot(checkout);
    const untouched = [notes.pristine, remote.base.sha].includes(notes.rest) && !pushedTo;
    if (atRest) checkout.remember({ rest: fingerprint(after), pristine: untouched ? fingerprint(after) : undefined });
  }
  return news;
}

/** The work as it is once `gatherWork` has had any need to act. */
export async function snapshotOnBranch(run: Run, checkout: Checkout): Promise<Snapshot> {
  const snapshot = await takeSnapshot(checkout);
  if (snapshot.branch === checkout.notes.branch) return snapshot;
  await gatherWork(run, checkout);
  return takeSnapshot(checkout);
}

/** Brings the agent's work back to the branch, unless it is in the middle of a merge or the like. */
export async function gatherWork(run: Run, checkout: Checkout): Promise<void> {
  const kept = !checkout.unfinishedOperation() && (await returnToBranch(checkout));
  if (!kept) return;
  run.transcript.notice(
    `The agent left its branch, and its commits there conflict with its later work. The checkout keeps them as ${kept}.`,
  );
}
