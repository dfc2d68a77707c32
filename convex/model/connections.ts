import type { Doc, Id } from "../_generated/dataModel";
import type { MutationCtx, QueryCtx } from "../_generated/server";
import { attemptOpening } from "./openings";

type Connection = Doc<"githubConnections">;

export function connectionOf(ctx: QueryCtx, workspaceId: Id<"workspaces">): Promise<Connection | null> {
  return ctx.db
    .query("githubConnections")
    .withIndex("by_workspace", (q) => q.eq("workspaceId", workspaceId))
    .unique();
}

/** Those past this many are opened by their own next attempt. */
const OPENED_AT_ONCE = 100;

/** Pull requests that waited for a working connection are opened now. */
export async function storeConnection(
  ctx: MutationCtx,
  connection: Omit<Connection, "_id" | "_creationTime">,
): Promise<void> {
  const old = await connectionOf(ctx, connection.workspaceId);
  if (old) await ctx.db.replace(old._id, connection);
  else await ctx.db.insert("githubConnections", connection);
  const openings = ctx.db
    .query("openings")
    .withIndex("by_workspace", (q) => q.eq("workspaceId", connection.workspaceId));
  for (const { _id } of await openings.take(OPENED_AT_ONCE)) await attemptOpening(ctx, _id);
}
