import type { Doc } from "../_generated/dataModel";
import { LIMITS } from "../domain/limits";
import type { Report } from "../domain/report";
import { addUsage, isActive } from "../domain/run";
import type { LeaseCtx } from "./access";
import { deleteFile } from "./files";
import { createDraft } from "./issues";
import { renewLease } from "./leases";
import { pendingMessages, updateMessage } from "./messages";
import { startOpening } from "./openings";
import { ask, openQuestions } from "./questions";
import { reconcile } from "./reconcile";
import { load } from "./rows";
import { endLease } from "./runs";
import { stateOf, workOf } from "./state";
import { note } from "./timeline";
import { extendEntry, putEntry } from "./transcript";

type ReportOf<Type extends Report["type"]> = Extract<Report, { type: Type }>;

/**
 * Applies the reports numbered `from` to `to`, if they are the next ones, and returns the last number applied. A host
 * that is told another number sends again from there, so each report counts once whoever crashed.
 */
export async function applyReports(
  ctx: LeaseCtx,
  batch: { from: number; to: number; reports: Report[] },
): Promise<number> {
  const lease = await renewLease(ctx, ctx.run);
  if (batch.from !== lease.acknowledged + 1) return lease.acknowledged;
  await ctx.db.patch(lease._id, { acknowledged: batch.to });

  const { _id, fence, transcriptId, issueId } = ctx.run;
  let factsChanged = false;
  for (const report of batch.reports) {
    if (report.type === "entry") await putEntry(ctx, transcriptId, `${_id}/${fence}/${report.key}`, report.entry);
    else if (report.type === "more") await extendEntry(ctx, transcriptId, `${_id}/${fence}/${report.key}`, report.text);
    else {
      await applyFact(ctx, await load(ctx, _id), report);
      factsChanged = true;
      if (report.type === "ended") break;
    }
  }
  if (factsChanged) await reconcile(ctx, issueId, ctx.host.name);
  return batch.to;
}

async function applyFact(
  ctx: LeaseCtx,
  run: Doc<"runs">,
  report: Exclude<Report, { type: "entry" | "more" }>,
): Promise<void> {
  if (report.type === "ended") return endLease(ctx, run, report.outcome);
  if (report.type === "usage") return ctx.db.patch(run._id, { usage: addUsage(run.usage, report.usage) });

  const work = await workOf(ctx, run.issueId);
  // After a reset, nothing that the old run says is about the issue any more.
  if (work.transcriptId !== run.transcriptId) return;
  switch (report.type) {
    case "started":
      return run.state === "preparing" ? ctx.db.patch(run._id, { state: "working" }) : undefined;
    case "session":
      return ctx.db.patch(work._id, { session: { id: report.sessionId, agent: run.agent } });
    case "commands":
      return ctx.db.patch(work._id, { commands: report.commands });
    case "delivered":
      return recordDelivery(ctx, run, work, report);
    case "asked":
      return recordQuestion(ctx, run, report);
    case "suggested":
      return recordSuggestion(ctx, run, work, report);
    case "changes":
      return recordChanges(ctx, work, report);
    case "pushed":
      return recordPush(ctx, run, report);
  }
}

async function recordDelivery(
  ctx: LeaseCtx,
  run: Doc<"runs">,
  work: Doc<"work">,
  report: ReportOf<"delivered">,
): Promise<void> {
  for (const messageId of report.messageIds) {
    const message = await ctx.db.get(messageId);
    if (message?.issueId === run.issueId) await updateMessage(ctx, message, { delivery: "delivered" });
  }
  if (isActive(run.state) && (await pendingMessages(ctx, run.issueId)).length === 0) {
    await ctx.db.patch(work._id, { runWanted: false });
  }
}

async function recordQuestion(
  ctx: LeaseCtx,
  run: Doc<"runs">,
  { type: _, ...question }: ReportOf<"asked">,
): Promise<void> {
  if (isActive(run.state) && (await openQuestions(ctx, run.issueId)).length < LIMITS.openQuestions) {
    await ask(ctx, run, question);
  }
}

async function recordSuggestion(
  ctx: LeaseCtx,
  run: Doc<"runs">,
  work: Doc<"work">,
  report: ReportOf<"suggested">,
): Promise<void> {
  const actor = `The agent on ${(await load(ctx, run.issueId)).key}`;
  const { title, body } = report;
  const draft = await createDraft(ctx, await load(ctx, run.projectId), { title, body, creatorId: work.ownerId, actor });
  await note(ctx, run.issueId, "The agent", `suggested ${draft.key}: ${draft.title}`);
}

async function recordChanges(
  ctx: LeaseCtx,
  work: Doc<"work">,
  { changes, unpublished }: ReportOf<"changes">,
): Promise<void> {
  const patch = changes && (await ctx.db.get(changes.patchId));
  if (changes && patch?.issueId !== work.issueId) return;
  const old = work.changes && work.changes.patchId !== changes?.patchId && (await ctx.db.get(work.changes.patchId));
  if (old) await deleteFile(ctx, old);
  await ctx.db.patch(work._id, { changes, unpublished });
}

async function recordPush(
  ctx: LeaseCtx,
  run: Doc<"runs">,
  { base, sha, title, body }: ReportOf<"pushed">,
): Promise<void> {
  const { issue, work, opening, pullRequests } = await stateOf(ctx, run.issueId);
  const { branch } = work;
  if (!branch) return;
  if (sha !== work.pushedSha) await note(ctx, issue._id, ctx.host.name, `pushed ${sha.slice(0, 7)} to ${branch}.`);
  await ctx.db.patch(work._id, { pushedSha: sha });

  const { repository } = await load(ctx, run.projectId);
  const open = pullRequests.some((pull) => pull.state === "open" && pull.branch === branch);
  if (repository.kind !== "github" || open || opening || !isActive(run.state)) return;
  const { workspaceId } = issue;
  await startOpening(ctx, { workspaceId, issueId: issue._id, repository: repository.slug, branch, base, title, body });
}
