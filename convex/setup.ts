import { v } from "convex/values";
import { internalMutation } from "./_generated/server";
import { SLIPWAY } from "./domain/names";
import { addCredential, findCredential, issueCode } from "./model/credentials";
import { enrolHost } from "./model/hosts";
import { load, present } from "./model/rows";
import { createWorkspace, membersOf, parseProfile } from "./model/workspaces";

/**
 * For whoever runs the deployment: makes the first workspace if there is none, signs this machine in as its owner,
 * enrols this machine's host, and returns a code for the owner's browser. Safe to repeat.
 */
export const ownThisMachine = internalMutation({
  args: {
    owner: v.object({ name: v.string(), email: v.optional(v.string()), secret: v.string() }),
    host: v.optional(v.object({ name: v.string(), secret: v.string() })),
  },
  handler: async (ctx, { owner, host }) => {
    // The name comes from the machine's git settings, and must not keep a server from starting.
    const name = owner.name.trim() === SLIPWAY ? "Owner" : owner.name;
    const workspaceId =
      (await ctx.db.query("workspaces").first())?._id ??
      (await createWorkspace(ctx, "Team", await ctx.db.insert("users", parseProfile({ ...owner, name }))));
    const members = await membersOf(ctx, workspaceId);
    const { userId } = present(members.find(({ role }) => role === "owner") ?? null, "an owner");

    if (!(await findCredential(ctx, owner.secret))) await addCredential(ctx, owner.secret, { kind: "person", userId });
    if (host && !(await findCredential(ctx, host.secret))) await enrolHost(ctx, { workspaceId, ownerId: userId }, host);
    const { slug } = await load(ctx, workspaceId);
    return { workspaceId, slug, code: await issueCode(ctx, { kind: "sign-in", userId }) };
  },
});
