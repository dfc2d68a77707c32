import { v } from "convex/values";
import { literals } from "convex-helpers/validators";
import { parseLine } from "./domain/input";
import { adminMutation, personMutation, personQuery, viewerQuery } from "./model/access";
import { issueCode } from "./model/credentials";
import { load } from "./model/rows";
import { membershipsOf, membersOf, parseProfile } from "./model/workspaces";

/** The caller, and the workspaces that they belong to. `siteUrl` is the public address of the HTTP actions. */
export const mine = personQuery({
  args: {},
  handler: async (ctx) => {
    const memberships = await membershipsOf(ctx, ctx.user._id);
    const workspaces = memberships.map(async ({ workspaceId, role }) => ({ ...(await load(ctx, workspaceId)), role }));
    return { user: ctx.user, workspaces: await Promise.all(workspaces), siteUrl: process.env.CONVEX_SITE_URL };
  },
});

/** The name and address that commits credit. */
export const editProfile = personMutation({
  args: { name: v.string(), email: v.optional(v.string()) },
  handler: (ctx, profile) => ctx.db.patch(ctx.user._id, parseProfile(profile)),
});

export const rename = adminMutation({
  args: { name: v.string() },
  handler: (ctx, { name }) => ctx.db.patch(ctx.workspaceId, { name: parseLine("workspace name", name) }),
});

export const members = viewerQuery({
  args: {},
  handler: async (ctx) => {
    const rows = await membersOf(ctx, ctx.workspaceId);
    return Promise.all(rows.map(async ({ userId, role }) => ({ userId, role, name: (await load(ctx, userId)).name })));
  },
});

/** Returns the code of a single-use invitation. */
export const invite = adminMutation({
  args: { role: literals("viewer", "member", "admin") },
  handler: (ctx, { role }) => issueCode(ctx, { kind: "invitation", workspaceId: ctx.workspaceId, role }),
});
