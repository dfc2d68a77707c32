import type { Doc, Id } from "../_generated/dataModel";
import type { QueryCtx } from "../_generated/server";
import { isActive } from "../domain/run";
import { capWait, type HostFacts, hostWait, type ReachedCaps } from "../domain/scheduling";
import { blockersOf, dependentsOf } from "./blockers";
import { checkpointOf } from "./checkpoints";
import { fleetOf, isShared } from "./hosts";
import { automationOf } from "./projects";
import { pullRequestViews } from "./pullRequestViews";
import { reachedCaps, ticketOf } from "./queue";
import { load } from "./rows";
import { canSuspend, descriptionOf, ownPull, runsOf, stateOf } from "./state";

// An issue as people see it.

type Issue = Doc<"issues">;

/**
 * Why a queued run has not started depends on hosts and on other issues, so it is worked out when it is read.
 * The returned function reads each of those once, however many cards it explains.
 */
function waitExplainer(ctx: QueryCtx): (issue: Issue) => Promise<string> {
  let fleet: Promise<HostFacts[]> | undefined;
  const capsByProject = new Map<Id<"projects">, Promise<ReachedCaps>>();
  return async ({ _id, projectId, workspaceId }) => {
    const ticket = await ticketOf(ctx, _id);
    if (!ticket) return blockerWait(ctx, _id);
    const caps = capsByProject.get(projectId) ?? load(ctx, projectId).then((project) => reachedCaps(ctx, project));
    capsByProject.set(projectId, caps);
    fleet ??= fleetOf(ctx, workspaceId);
    const [reached, hosts] = await Promise.all([caps, fleet]);
    return capWait(reached, ticket.firstRun) ?? hostWait(hosts, ticket);
  };
}

async function blockerWait(ctx: QueryCtx, issueId: Id<"issues">): Promise<string> {
  const [first, ...others] = (await blockersOf(ctx, issueId)).filter(({ satisfied }) => !satisfied);
  if (!first) return "Waiting for the previous run to stop.";
  const { key, status } = await load(ctx, first.blockerId);
  if (status === "cancelled") return `Blocked by ${key}, which was cancelled. Remove the blocker to start.`;
  return `Blocked by ${key}${others.length > 0 ? ` and ${others.length} more` : ""}.`;
}

async function cardOf(issue: Issue, explain: (issue: Issue) => Promise<string>) {
  const { workspaceId: _, ...card } = issue;
  const waiting =
    issue.runStatus === "queued" &&
    (!issue.reason || issue.status === "blocked" || issue.status === "todo" || issue.column === "review");
  return { ...card, reason: waiting ? `${issue.reason ?? ""} ${await explain(issue)}`.trim() : issue.reason };
}

export function cardsOf(ctx: QueryCtx, issues: Issue[]) {
  const explain = waitExplainer(ctx);
  return Promise.all(issues.map((issue) => cardOf(issue, explain)));
}

const RECENT = 20;

async function summaryOf(ctx: QueryCtx, issueId: Id<"issues">) {
  const { key, title, status } = await load(ctx, issueId);
  return { key, title, status };
}

async function runSummary(ctx: QueryCtx, run: Doc<"runs">) {
  const { _id, _creationTime, state, agent, model, effort, usage, claimedAt, endedAt } = run;
  const host = run.hostId && (await ctx.db.get(run.hostId));
  return {
    ...{ _id, _creationTime, state, agent, model, effort, usage, claimedAt, endedAt },
    host: host ? { name: host.name, owner: (await load(ctx, host.ownerId)).name } : undefined,
  };
}

export async function detailsOf(ctx: QueryCtx, issue: Issue, viewerId: Id<"users">) {
  const [state, description, project, runs, blockers, dependents, transcripts] = await Promise.all([
    stateOf(ctx, issue._id),
    descriptionOf(ctx, issue._id),
    load(ctx, issue.projectId),
    runsOf(ctx, issue._id, RECENT),
    blockersOf(ctx, issue._id),
    dependentsOf(ctx, issue._id),
    ctx.db
      .query("transcripts")
      .withIndex("by_issue", (q) => q.eq("issueId", issue._id))
      .order("desc")
      .take(RECENT),
  ]);
  const { work, run, questions, source } = state;
  const host = run?.hostId && (await ctx.db.get(run.hostId));
  const checkpoint = await checkpointOf(ctx, work.transcriptId);
  const running = run !== undefined && isActive(run.state);
  return {
    ...(await cardOf(issue, waitExplainer(ctx))),
    body: description.body,
    attachments: description.attachments,
    project: { key: project.key, repository: project.repository, automation: automationOf(project) },
    branch: work.branch,
    changes: work.changes,
    checkpoint: checkpoint && { at: checkpoint._creationTime, leftOut: checkpoint.leftOut },
    commands: work.commands,
    transcriptId: work.transcriptId,
    /** From before each reset, newest first. */
    earlierTranscripts: transcripts.slice(1).map(({ _id, _creationTime }) => ({ _id, _creationTime })),
    ...pullRequestViews(state),
    source: source && {
      url: source.url,
      repository: source.repository,
      number: source.number,
      state: source.state,
      problem: source.problem,
    },
    suspended: work.suspended,
    questions: questions.map(({ _id, kind, text, detail, options }) => ({ _id, kind, text, detail, options })),
    runs: await Promise.all(runs.map((each) => runSummary(ctx, each))),
    blockedBy: await Promise.all(
      blockers.map(async ({ blockerId, satisfied }) => ({ ...(await summaryOf(ctx, blockerId)), satisfied })),
    ),
    blocks: await Promise.all(dependents.map(({ issueId }) => summaryOf(ctx, issueId))),
    /** Which controls apply, for a caller with the member role. */
    can: {
      stop: running,
      suspend: !running && canSuspend(state),
      resume: work.suspended && ownPull(state) !== undefined,
      retry: run !== undefined && work.pinned !== "draft",
      publish: work.unpublished && !running && work.pinned !== "draft",
      permit: Boolean(host && (isShared(host) || host.ownerId === viewerId)),
    },
  };
}
