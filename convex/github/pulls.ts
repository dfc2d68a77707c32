import type { Octokit } from "@octokit/core";
import { v } from "convex/values";
import { internal } from "../_generated/api";
import type { Doc } from "../_generated/dataModel";
import { internalAction, internalMutation, internalQuery } from "../_generated/server";
import { connectionOf } from "../model/connections";
import { failOpening } from "../model/openings";
import { linkPullRequest, type PullRequest, rowsFor, updatePullRequest } from "../model/pullRequests";
import { reconcile } from "../model/reconcile";
import { vPullRequest } from "../schema";
import { connectedClient, explainFailure, splitSlug, statusOf } from "./client";
import { pullRequestInReply } from "./payloads";

const openingId = v.id("openings");
const pullRequestId = v.id("pullRequests");

export const openingWithConnection = internalQuery({
  args: { openingId },
  handler: async (ctx, args) => {
    const opening = await ctx.db.get(args.openingId);
    return opening && { opening, connection: await connectionOf(ctx, opening.workspaceId) };
  },
});

/** GitHub refuses a second open pull request for a branch, which makes this safe to repeat. */
async function createOrAdopt(
  github: Octokit,
  { repository, branch, base, title, body }: Doc<"openings">,
): Promise<PullRequest> {
  const slug = splitSlug(repository);
  try {
    const { data } = await github.request("POST /repos/{owner}/{repo}/pulls", {
      ...slug,
      head: branch,
      base,
      title,
      body,
    });
    return pullRequestInReply(data);
  } catch (error) {
    if (statusOf(error) !== 422) throw error;
    const head = `${slug.owner}:${branch}`;
    const { data } = await github.request("GET /repos/{owner}/{repo}/pulls", { ...slug, head, state: "open" });
    const existing = data.find((pull) => pull.head.ref === branch);
    if (!existing) throw error;
    return pullRequestInReply(existing);
  }
}

const NOT_CONNECTED = {
  text: "GitHub is not connected. Connect it under Settings, or with `slipway github connect`.",
  passing: false,
};

const UNREADABLE_TOKEN = {
  text: "The stored GitHub token cannot be read, since ENCRYPTION_KEY has changed. Connect GitHub again.",
  passing: false,
};

export const open = internalAction({
  args: { openingId },
  handler: async (ctx, args): Promise<void> => {
    const found = await ctx.runQuery(internal.github.pulls.openingWithConnection, args);
    if (!found) return;
    const { opening, connection } = found;
    const result = connection
      ? await connectedClient(connection).then(
          (github) => createOrAdopt(github, opening).catch(explainFailure),
          () => UNREADABLE_TOKEN,
        )
      : NOT_CONNECTED;
    if ("passing" in result) await ctx.runMutation(internal.github.pulls.notOpened, { ...args, ...result });
    else await ctx.runMutation(internal.github.pulls.opened, { ...args, issueId: opening.issueId, pull: result });
  },
});

/** The pull request is linked even if the issue was stopped meanwhile, since it exists. */
export const opened = internalMutation({
  args: { openingId, issueId: v.id("issues"), pull: vPullRequest },
  handler: async (ctx, { openingId, issueId, pull }): Promise<void> => {
    if (await ctx.db.get(openingId)) await ctx.db.delete(openingId);
    await linkPullRequest(ctx, issueId, pull);
    await reconcile(ctx, issueId);
  },
});

export const notOpened = internalMutation({
  args: { openingId, text: v.string(), passing: v.boolean() },
  handler: async (ctx, { openingId, text, passing }): Promise<void> => {
    const opening = await ctx.db.get(openingId);
    if (!opening) return;
    const next = passing ? "Slipway keeps trying." : "It opens once that is mended.";
    await failOpening(ctx, opening, {
      text: `${opening.branch} is pushed, but has no pull request. ${text} ${next}`,
      passing,
    });
    await reconcile(ctx, opening.issueId);
  },
});

export const delivered = internalMutation({
  args: { pull: vPullRequest },
  handler: async (ctx, { pull }): Promise<void> => {
    for (const row of await rowsFor(ctx, pull)) await updatePullRequest(ctx, row, pull, "delivery");
  },
});

export const rowWithConnection = internalQuery({
  args: { pullRequestId },
  handler: async (ctx, args) => {
    const row = await ctx.db.get(args.pullRequestId);
    const connection = row && (await connectionOf(ctx, row.workspaceId));
    return row && connection && { row, connection };
  },
});

export const refresh = internalAction({
  args: { pullRequestId },
  handler: async (ctx, args): Promise<void> => {
    const found = await ctx.runQuery(internal.github.pulls.rowWithConnection, args);
    if (!found) return;
    const github = await connectedClient(found.connection);
    const which = { ...splitSlug(found.row.repository), pull_number: found.row.number };
    const { data } = await github.request("GET /repos/{owner}/{repo}/pulls/{pull_number}", which);
    await ctx.runMutation(internal.github.pulls.read, { ...args, pull: pullRequestInReply(data) });
  },
});

export const read = internalMutation({
  args: { pullRequestId, pull: vPullRequest },
  handler: async (ctx, { pullRequestId, pull }): Promise<void> => {
    const row = await ctx.db.get(pullRequestId);
    if (row?.repositoryId === pull.repositoryId) await updatePullRequest(ctx, row, pull, "read");
  },
});

/** Heals a lost delivery, and serves a machine that GitHub cannot reach. */
export const refreshOpen = internalMutation({
  args: { cursor: v.nullable(v.string()) },
  handler: async (ctx, { cursor }): Promise<void> => {
    const open = ctx.db.query("pullRequests").withIndex("by_state", (q) => q.eq("state", "open"));
    const { page, isDone, continueCursor } = await open.paginate({ cursor, numItems: 20 });
    for (const { _id } of page) await ctx.scheduler.runAfter(0, internal.github.pulls.refresh, { pullRequestId: _id });
    if (!isDone) await ctx.scheduler.runAfter(2000, internal.github.pulls.refreshOpen, { cursor: continueCursor });
  },
});
