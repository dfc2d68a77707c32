import { internal } from "../_generated/api";
import type { Doc, Id } from "../_generated/dataModel";
import type { MutationCtx } from "../_generated/server";
import { deriveStatus, nextStep } from "../domain/derive";
import { SLIPWAY } from "../domain/names";
import { assess } from "../domain/pullRequest";
import { runStatusOf } from "../domain/run";
import { columnOf, type Status, satisfiesBlocker } from "../domain/status";
import { dependentsOf } from "./blockers";
import { followUp } from "./followUps";
import { syncQueue } from "./queue";
import { haltWork, queueRun } from "./runs";
import { factsOf, type IssueState, stateOf, troubleOf } from "./state";
import { note } from "./timeline";

/**
 * Every mutation that changes a fact about an issue ends here. It takes the step that the facts call for, and it is
 * the only writer of statuses and of the queue. Calling it again changes nothing.
 */
export async function reconcile(ctx: MutationCtx, issueId: Id<"issues">, actor: string = SLIPWAY): Promise<void> {
  let state = await followUp(ctx, await stateOf(ctx, issueId));
  const step = nextStep(factsOf(state));
  if (step) {
    await { "queue-run": queueRun, halt: haltWork }[step](ctx, state);
    state = await stateOf(ctx, issueId);
  }
  await syncQueue(ctx, state);
  await storeStatus(ctx, state, actor);
}

async function storeStatus(ctx: MutationCtx, state: IssueState, actor: string): Promise<void> {
  const { issue, run, pullRequests } = state;
  const facts = factsOf(state);
  const { status, reason } = deriveStatus(facts);
  const column = columnOf(status);
  await ctx.db.patch(issue._id, {
    status,
    column,
    movedAt: column === issue.column ? issue.movedAt : Date.now(),
    reason: [reason, column !== "done" && troubleOf(state)].filter(Boolean).join(" ") || undefined,
    runStatus: facts.run && runStatusOf(facts.run.state),
    heldUntil: status === "held" ? run?.heldUntil : undefined,
    pullRequests: pullRequests.map((pull) => ({
      ...{ number: pull.number, url: pull.url, state: pull.state },
      status: pull.state === "open" ? assess(pull, state.rules).status : undefined,
    })),
  });
  if (status === issue.status) return;
  await ctx.db.insert("timeline", {
    issueId: issue._id,
    actor,
    event: { type: "status", from: issue.status, to: status },
  });
  await tellDependents(ctx, issue, status);
}

/** Dependents past this many are reconciled in transactions of their own, to stay within Convex's read limits. */
const INLINE_DEPENDENTS = 20;

async function tellDependents(ctx: MutationCtx, blocker: Doc<"issues">, status: Status): Promise<void> {
  if (columnOf(status) !== "done" && !satisfiesBlocker(status)) return;
  const waiting = (await dependentsOf(ctx, blocker._id)).filter(({ satisfied }) => !satisfied);
  for (const [index, { _id, issueId }] of waiting.entries()) {
    if (!satisfiesBlocker(status)) {
      await note(ctx, issueId, SLIPWAY, `noticed that ${blocker.key}, which blocks this issue, was cancelled.`);
      continue;
    }
    await ctx.db.patch(_id, { satisfied: true });
    if (index < INLINE_DEPENDENTS) await reconcile(ctx, issueId);
    else await ctx.scheduler.runAfter(0, internal.recovery.reconcileIssue, { issueId });
  }
}
