import { v } from "convex/values";
import { internal } from "./_generated/api";
import type { Id } from "./_generated/dataModel";
import { action, internalQuery, mutation, query } from "./_generated/server";
import { invalid } from "./domain/refusal";
import { personMutation, requireCredential } from "./model/access";
import { addCredential, consumeCode, findCode, findCredential, issueCode } from "./model/credentials";
import { signToken } from "./model/keys";
import { load } from "./model/rows";
import { addMember, parseProfile } from "./model/workspaces";

const SPENT_LINK =
  "This link has been used or has expired. Ask for a new one, or run `slipway login-link` on the server.";

/** What opening a link would do, or null if it is no good. Knowing the code is the only access needed. */
export const describeLink = query({
  args: { code: v.string() },
  handler: async (ctx, { code }) => {
    const grant = (await findCode(ctx, code))?.grant;
    if (grant?.kind === "sign-in") return { kind: grant.kind, name: (await load(ctx, grant.userId)).name };
    if (grant?.kind !== "invitation") return null;
    return { kind: grant.kind, workspace: (await load(ctx, grant.workspaceId)).name, role: grant.role };
  },
});

/** Signs a device in with a secret that it made. An invitation also needs the newcomer's name. */
export const redeemLink = mutation({
  args: { code: v.string(), secret: v.string(), name: v.optional(v.string()), email: v.optional(v.string()) },
  handler: async (ctx, { code, secret, name = "", email }) => {
    const grant = await consumeCode(ctx, code);
    if (grant?.kind !== "sign-in" && grant?.kind !== "invitation") throw invalid(SPENT_LINK);
    const userId =
      grant.kind === "sign-in" ? grant.userId : await ctx.db.insert("users", parseProfile({ name, email }));
    if (grant.kind === "invitation") await addMember(ctx, grant.workspaceId, userId, grant.role);
    await addCredential(ctx, secret, { kind: "person", userId });
  },
});

/** For someone who is signed in already. Returns the workspace's slug. */
export const acceptInvitation = personMutation({
  args: { code: v.string() },
  handler: async (ctx, { code }) => {
    const grant = await consumeCode(ctx, code);
    if (grant?.kind !== "invitation") throw invalid(SPENT_LINK);
    await addMember(ctx, grant.workspaceId, ctx.user._id, grant.role);
    return (await load(ctx, grant.workspaceId)).slug;
  },
});

/** A code for signing in as oneself on another device. */
export const deviceCode = personMutation({
  args: {},
  handler: (ctx) => issueCode(ctx, { kind: "sign-in", userId: ctx.user._id }),
});

export const signOut = personMutation({
  args: {},
  handler: async (ctx) => ctx.db.delete((await requireCredential(ctx))._id),
});

export const credentialFor = internalQuery({
  args: { secret: v.string() },
  handler: async (ctx, { secret }) => (await findCredential(ctx, secret))?._id ?? null,
});

/** Trades a device's or a host's secret for a short-lived token, or null if the secret is unknown or revoked. */
export const token = action({
  args: { secret: v.string() },
  handler: async (ctx, args): Promise<string | null> => {
    const credentialId: Id<"credentials"> | null = await ctx.runQuery(internal.auth.credentialFor, args);
    return credentialId && signToken(credentialId);
  },
});
