import type { Infer } from "convex/values";
import { internal } from "../_generated/api";
import type { Doc, Id } from "../_generated/dataModel";
import type { MutationCtx, QueryCtx } from "../_generated/server";
import { LIMITS } from "../domain/limits";
import { columnOf } from "../domain/status";
import type { vPullRequest } from "../schema";
import { reconcile } from "./reconcile";
import { load } from "./rows";
import { workOf } from "./state";
import { GITHUB, note, SLIPWAY } from "./timeline";

export type PullRequest = Infer<typeof vPullRequest>;

/** Only a workspace whose own connection opened or found a pull request has a row for it. */
export function rowsFor(ctx: QueryCtx, { origin, repositoryId, number }: PullRequest): Promise<Doc<"pullRequests">[]> {
  return ctx.db
    .query("pullRequests")
    .withIndex("by_identity", (q) => q.eq("origin", origin).eq("repositoryId", repositoryId).eq("number", number))
    .take(LIMITS.pullRequests);
}

async function unpinReviewStatus(ctx: MutationCtx, work: Doc<"work">): Promise<void> {
  if (work.pinned && columnOf(work.pinned) === "review") await ctx.db.patch(work._id, { pinned: undefined });
}

export async function linkPullRequest(ctx: MutationCtx, issueId: Id<"issues">, pull: PullRequest): Promise<void> {
  const known = (await rowsFor(ctx, pull)).find((row) => row.issueId === issueId);
  if (known) return updatePullRequest(ctx, known, pull, "read");
  const { workspaceId } = await load(ctx, issueId);
  const work = await workOf(ctx, issueId);
  // A reset while GitHub was answering leaves this pull request to the round before.
  const round = pull.branch === work.branch ? work.round : work.round - 1;
  await ctx.db.insert("pullRequests", { ...pull, workspaceId, issueId, round });
  await unpinReviewStatus(ctx, work);
  await note(ctx, issueId, SLIPWAY, `opened pull request #${pull.number}.`);
}

/**
 * Deliveries come late, twice and out of order, and GitHub's clock ticks in whole seconds. So older news is dropped, a
 * merge is final, and a delivery that ties with what is stored and disagrees with it is checked by reading GitHub.
 */
export async function updatePullRequest(
  ctx: MutationCtx,
  row: Doc<"pullRequests">,
  pull: PullRequest,
  source: "delivery" | "read",
): Promise<void> {
  const merging = pull.state === "merged";
  if (row.state === "merged" || (pull.updatedAt < row.updatedAt && !merging)) return;
  const changed = pull.state !== row.state || pull.headSha !== row.headSha || pull.draft !== row.draft;
  if (changed && !merging && pull.updatedAt === row.updatedAt && source === "delivery") {
    await ctx.scheduler.runAfter(0, internal.github.pulls.refresh, { pullRequestId: row._id });
    return;
  }

  const work = await workOf(ctx, row.issueId);
  const reopened = row.state === "closed" && pull.state !== "closed" && pull.branch === work.branch;
  await ctx.db.patch(row._id, { ...pull, round: reopened ? work.round : row.round });
  if (changed) await unpinReviewStatus(ctx, work);
  if (pull.state !== row.state) {
    await note(
      ctx,
      row.issueId,
      GITHUB,
      `${pull.state === "open" ? "reopened" : pull.state} pull request #${pull.number}.`,
    );
  }
  await reconcile(ctx, row.issueId, GITHUB);
}
