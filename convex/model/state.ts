import type { Doc, Id } from "../_generated/dataModel";
import type { QueryCtx } from "../_generated/server";
import type { IssueFacts } from "../domain/derive";
import { LIMITS, REPAIR_ATTEMPTS } from "../domain/limits";
import { isActive } from "../domain/run";
import { openQuestions } from "./questions";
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
}

export async function stateOf(ctx: QueryCtx, issueId: IssueId): Promise<IssueState> {
  const [issue, work, [run], questions, opening, pullRequests] = await Promise.all([
    load(ctx, issueId),
    workOf(ctx, issueId),
    runsOf(ctx, issueId, 1),
    openQuestions(ctx, issueId),
    openingOf(ctx, issueId),
    pullRequestsOf(ctx, issueId),
  ]);
  return { issue, work, run, questions, opening, pullRequests };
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

export function factsOf({ work, run, questions, opening, pullRequests }: IssueState): IssueFacts {
  return {
    pinned: work.pinned,
    runWanted: work.runWanted,
    run: run && runFacts(run),
    question: questions[0]?.kind,
    opening: opening ? openingFacts(opening) : undefined,
    pullRequests: pullRequests.map(({ state, round }) => {
      const current = round === work.round;
      return state === "open" ? { current, state, review: "ready-for-review" } : { current, state };
    }),
    changes: work.unpublished ? "unpublished" : work.pushedSha ? "pushed" : "none",
  };
}
