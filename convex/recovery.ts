import { v } from "convex/values";
import { internalMutation } from "./_generated/server";
import { rearmOverdueDeadlines } from "./model/deadlines";
import { sweepOrphans } from "./model/orphans";
import { reconcile } from "./model/reconcile";
import { meetDeadline } from "./model/recovery";

export const fire = internalMutation({
  args: { deadlineId: v.id("deadlines") },
  handler: async (ctx, { deadlineId }): Promise<void> => {
    const deadline = await ctx.db.get(deadlineId);
    if (!deadline) return;
    await ctx.db.delete(deadlineId);
    await meetDeadline(ctx, deadline);
  },
});

export const sweep = internalMutation({
  args: {},
  handler: async (ctx): Promise<void> => {
    await rearmOverdueDeadlines(ctx);
    await sweepOrphans(ctx, "in-progress");
    await sweepOrphans(ctx, "todo");
  },
});

export const reconcileIssue = internalMutation({
  args: { issueId: v.id("issues") },
  handler: (ctx, { issueId }): Promise<void> => reconcile(ctx, issueId),
});
