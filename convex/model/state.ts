import type { Doc, Id } from "../_generated/dataModel";
import type { QueryCtx } from "../_generated/server";
import type { Rules } from "../domain/automation";
import { type IssueFacts, type PullRequestFacts, settledStatus } from "../domain/derive";
import { type FollowUpFacts, planFollowUps, stalledReason } from "../domain/followUps";
import { LIMITS, REPAIR_ATTEMPTS } from "../domain/limits";
import { assess } from "../domain/pullRequest";
import { isActive } from "../domain/run";
import { columnOf } from "../domain/status";
import { automationOf } from "./projects";
import { openQuestions } from "./questions";
import { remarksOf } from "./remarks";
import { load, present } from "./rows";

type IssueId = Id<"issues">;

export async function workOf(ctx: QueryCtx, issueId: IssueId): Promise<Doc<"work">> {
  const query = ctx.db.query("work").withIndex("by_issue", (q) => q.eq("issueId", issueId));
  return present(await query.unique(), `the work of ${issueId}`);
}

export async function descriptionOf(ctx: QueryCtx, issueId: IssueId): Promise<Doc<"descriptions">> {
  const query = ctx.db.query("descriptions").withIndex("by_issue", (q) => q.eq("issueId", issueId));
  return present(await query.unique(), `the description of ${issueId}`);
}

/** Newest first. */
export function runsOf(ctx: QueryCtx, issueId: IssueId, count: number): Promise<Doc<"runs">[]> {
  return ctx.db
    .query("runs")
    .withIndex("by_issue", (q) => q.eq("issueId", issueId))
    .order("desc")
    .take(count);
}

/** Whether a host may have an agent on the issue: a stopped run's or a silent host's too. */
export async function hasLease(ctx: QueryCtx, issueId: IssueId): Promise<boolean> {
  const leased = ctx.db
    .query("runs")
    .withIndex("by_issue_lease", (q) => q.eq("issueId", issueId).gt("lease", undefined));
  return (await leased.first()) !== null;
}

export function openingOf(ctx: QueryCtx, issueId: IssueId): Promise<Doc<"openings"> | null> {
  return ctx.db
    .query("openings")
    .withIndex("by_issue", (q) => q.eq("issueId", issueId))
    .unique();
}

/** The newest ones, oldest first. */
export async function pullRequestsOf(ctx: QueryCtx, issueId: IssueId): Promise<Doc<"pullRequests">[]> {
  const query = ctx.db.query("pullRequests").withIndex("by_issue", (q) => q.eq("issueId", issueId));
  return (await query.order("desc").take(LIMITS.pullRequests)).reverse();
}

export interface IssueState {
  issue: Doc<"issues">;
  work: Doc<"work">;
  /** The latest. */
  run?: Doc<"runs">;
  questions: Doc<"questions">[];
  opening: Doc<"openings"> | null;
  pullRequests: Doc<"pullRequests">[];
  source: Doc<"sources"> | null;
  /** Those that wait to be sent. */
  remarks: Doc<"remarks">[];
  rules: Rules;
}

export async function stateOf(ctx: QueryCtx, issueId: IssueId): Promise<IssueState> {
  const [issue, work, [run], questions, opening, pullRequests, source] = await Promise.all([
    load(ctx, issueId),
    workOf(ctx, issueId),
    runsOf(ctx, issueId, 1),
    openQuestions(ctx, issueId),
    openingOf(ctx, issueId),
    pullRequestsOf(ctx, issueId),
    ctx.db
      .query("sources")
      .withIndex("by_issue", (q) => q.eq("issueId", issueId))
      .unique(),
  ]);
  const project = await load(ctx, issue.projectId);
  const rules = {
    ...automationOf(project, issue),
    ignoredChecks: project.ignoredChecks,
    trustedBots: project.trustedBots,
  };
  const remarks = source || pullRequests.length > 0 ? await remarksOf(ctx, issueId, "waiting") : [];
  return { issue, work, run, questions, opening, pullRequests, source, remarks, rules };
}

/** Whether it is from the branch that the issue's hosts push to. */
export function isOwn({ local, branch }: Doc<"pullRequests">, work: Doc<"work">): boolean {
  return local && branch === work.branch;
}

export function ownPull({ pullRequests, work }: IssueState): Doc<"pullRequests"> | undefined {
  return pullRequests.findLast((pull) => pull.state === "open" && isOwn(pull, work));
}

export function activeRun({ run }: IssueState): Doc<"runs"> | undefined {
  return run && isActive(run.state) ? run : undefined;
}

function runFacts({ state, reason, stranded, lease }: Doc<"runs">): IssueFacts["run"] {
  const lapsed = lease === "lapsed" && isActive(state);
  const blockedFor = lapsed ? "Its host stopped responding." : reason;
  if (stranded) {
    const advice = "No host that can take it has been online for ten minutes. Start one, and it carries on.";
    return { state: "blocked", reason: `${blockedFor} ${advice}`, stranded };
  }
  return { state: lapsed ? "blocked" : state, reason: blockedFor };
}

function openingFacts({ problem, failures }: Doc<"openings">): IssueFacts["opening"] {
  if (!problem) return { state: "trying" };
  return { state: problem.passing && failures <= REPAIR_ATTEMPTS ? "retrying" : "stuck", reason: problem.text };
}

function pullRequestFacts({ work, pullRequests, rules }: IssueState): PullRequestFacts[] {
  return pullRequests.map((pull) => {
    const { state, deployment, problem } = pull;
    const current = pull.round === work.round;
    if (state !== "open") return { current, state, deployment };
    const { status, reason } = assess(pull, rules);
    return { current, state, review: status, reason: problem ? undefined : reason };
  });
}

function standingOf(state: IssueState): FollowUpFacts["standing"] {
  const { pinned, suspended, runWanted } = state.work;
  if (pinned === "draft") return "paused";
  if (pinned === "completed" || pinned === "cancelled" || settledStatus({ pullRequests: pullRequestFacts(state) }))
    return "over";
  const started = state.run !== undefined || runWanted;
  return suspended || !started || (pinned && columnOf(pinned) !== "review") ? "paused" : "live";
}

function hasMovedOn({ run, work }: IssueState): boolean {
  return run !== undefined && run._id === work.movedOnFrom;
}

export function followUpFactsOf(state: IssueState): FollowUpFacts<Doc<"pullRequests">, Doc<"remarks">> {
  const { work, run, rules } = state;
  const [pull, movedOn] = [ownPull(state), hasMovedOn(state)];
  return {
    ...{ rules, pull, movedOn, spent: work.spent, standing: standingOf(state) },
    busy: work.runWanted || activeRun(state) !== undefined || state.questions.length > 0,
    gaveUp: (run?.state === "failed" || run?.state === "escalated") && !movedOn,
    remarks: state.remarks,
  };
}

function stuckReason(state: IssueState): string | undefined {
  const open = state.pullRequests.filter((pull) => pull.state === "open");
  const stalled = open.map((pull) => stalledReason(pull.number, assess(pull, state.rules))).find(Boolean);
  return planFollowUps(followUpFactsOf(state)).stuck ?? stalled;
}

/** What keeps Slipway from seeing GitHub, for an issue that depends on it. */
export function troubleOf({ pullRequests, source }: IssueState): string | undefined {
  const { problem } = [...pullRequests, source].find((each) => each?.state === "open" && each.problem) ?? {};
  return problem && `${problem} Slipway keeps trying.`;
}

export function factsOf(state: IssueState): IssueFacts {
  const { work, run, questions, opening } = state;
  return {
    pinned: work.pinned,
    runWanted: work.runWanted,
    run: run && runFacts(run),
    movedOn: hasMovedOn(state),
    stuck: stuckReason(state),
    question: questions[0]?.kind,
    opening: opening ? openingFacts(opening) : undefined,
    pullRequests: pullRequestFacts(state),
    changes: work.unpublished ? "unpublished" : work.pushedSha ? "pushed" : "none",
  };
}

/** Stop also applies to an idle issue in review, where it is how a person takes the branch over. */
export function canSuspend(state: IssueState): boolean {
  return standingOf(state) === "live" && ownPull(state) !== undefined;
}
