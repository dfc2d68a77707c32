import { v } from "convex/values";
import { customCtx, customMutation, customQuery } from "convex-helpers/server/customFunctions";
import type { Doc, Id } from "../_generated/dataModel";
import {
  internalMutation,
  internalQuery,
  type MutationCtx,
  mutation,
  type QueryCtx,
  query,
} from "../_generated/server";
import { TOKEN_ISSUER } from "../domain/credential";
import { notFound, refusal } from "../domain/refusal";
import { hasRole, type Role } from "../domain/roles";

interface Membership {
  workspaceId: Id<"workspaces">;
  user: Doc<"users">;
  role: Role;
}
export type MemberQueryCtx = QueryCtx & Membership;
export type MemberCtx = MutationCtx & Membership;

interface Lease {
  host: Doc<"hosts">;
  run: Doc<"runs">;
}
export type LeaseQueryCtx = QueryCtx & Lease;
export type LeaseCtx = MutationCtx & Lease;

/** Read on every call, so that revoking a credential also ends its open subscriptions. */
export async function requireCredential(ctx: QueryCtx): Promise<Doc<"credentials">> {
  const identity = await ctx.auth.getUserIdentity();
  const id = identity?.issuer === TOKEN_ISSUER ? ctx.db.normalizeId("credentials", identity.subject) : null;
  const credential = id && (await ctx.db.get(id));
  if (!credential) throw refusal("signed-out", "You are not signed in. Open a sign-in link or an invitation.");
  return credential;
}

export async function requireUser(ctx: QueryCtx): Promise<Doc<"users">> {
  const { holder } = await requireCredential(ctx);
  const user = holder.kind === "person" && (await ctx.db.get(holder.userId));
  if (!user) throw refusal("forbidden", "Only a person can do that, and this is a host's credential.");
  return user;
}

export function findMember(
  ctx: QueryCtx,
  workspaceId: Id<"workspaces">,
  userId: Id<"users">,
): Promise<Doc<"members"> | null> {
  return ctx.db
    .query("members")
    .withIndex("by_workspace_user", (q) => q.eq("workspaceId", workspaceId).eq("userId", userId))
    .unique();
}

export async function requireMembership(
  ctx: QueryCtx,
  workspaceId: Id<"workspaces">,
  needed: Role,
): Promise<Membership> {
  const user = await requireUser(ctx);
  const member = await findMember(ctx, workspaceId, user._id);
  if (!member) throw notFound("That workspace");
  if (!hasRole(member.role, needed)) {
    throw refusal("forbidden", `That needs the ${needed} role, and yours is ${member.role}. Ask an admin.`);
  }
  return { workspaceId, user, role: member.role };
}

export async function requireHost(ctx: QueryCtx): Promise<Doc<"hosts">> {
  const { holder } = await requireCredential(ctx);
  const host = holder.kind === "host" && (await ctx.db.get(holder.hostId));
  if (!host) throw refusal("forbidden", "Only a host can do that. Enrol one with `slipway host connect`.");
  if (host.banned)
    throw refusal("forbidden", "An admin has banned this host. It can run again once they lift the ban.");
  return host;
}

export async function findLeasedRun(
  ctx: QueryCtx,
  host: Doc<"hosts">,
  { runId, fence }: LeaseArgs,
): Promise<Doc<"runs"> | null> {
  const run = await ctx.db.get(runId);
  return run?.lease && run.hostId === host._id && run.fence === fence ? run : null;
}

export async function requireLease(ctx: QueryCtx, args: LeaseArgs): Promise<Lease> {
  const host = await requireHost(ctx);
  const run = await findLeasedRun(ctx, host, args);
  if (!run) throw refusal("lease-lost", "This host does not hold that run.");
  return { host, run };
}

type WorkspaceTable = "projects" | "issues" | "hosts" | "files" | "transcripts";

export async function requireInWorkspace<Table extends WorkspaceTable>(
  ctx: QueryCtx & { workspaceId: Id<"workspaces"> },
  id: Id<Table>,
  thing: string,
): Promise<Doc<Table>> {
  const doc = await ctx.db.get(id);
  if (!doc || doc.workspaceId !== ctx.workspaceId) throw notFound(thing);
  return doc;
}

function asMember(needed: Role) {
  return {
    args: { workspaceId: v.id("workspaces") },
    input: async (ctx: QueryCtx, { workspaceId }: { workspaceId: Id<"workspaces"> }) => ({
      ctx: await requireMembership(ctx, workspaceId, needed),
      args: {},
    }),
  };
}

export const vLeaseArgs = v.object({ runId: v.id("runs"), fence: v.number() });
type LeaseArgs = typeof vLeaseArgs.type;

const asPerson = customCtx(async (ctx: QueryCtx) => ({ user: await requireUser(ctx) }));
const asHost = customCtx(async (ctx: QueryCtx) => ({ host: await requireHost(ctx) }));
const asLeaseHolder = {
  args: vLeaseArgs.fields,
  input: async (ctx: QueryCtx, args: LeaseArgs) => ({ ctx: await requireLease(ctx, args), args: {} }),
};

export const personQuery = customQuery(query, asPerson);
export const personMutation = customMutation(mutation, asPerson);

export const viewerQuery = customQuery(query, asMember("viewer"));
export const memberMutation = customMutation(mutation, asMember("member"));
export const adminMutation = customMutation(mutation, asMember("admin"));

export const hostQuery = customQuery(query, asHost);
export const hostMutation = customMutation(mutation, asHost);
export const leaseQuery = customQuery(query, asLeaseHolder);
export const leaseMutation = customMutation(mutation, asLeaseHolder);

// An action has no database, so it checks its caller by calling one of these.
export const internalAdminQuery = customQuery(internalQuery, asMember("admin"));
export const internalAdminMutation = customMutation(internalMutation, asMember("admin"));
export const internalLeaseQuery = customQuery(internalQuery, asLeaseHolder);
export const internalMemberQuery = customQuery(internalQuery, asMember("member"));
export const internalMemberMutation = customMutation(internalMutation, asMember("member"));
