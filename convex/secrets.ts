import { v } from "convex/values";
import { internal } from "./_generated/api";
import { action } from "./_generated/server";
import { requireAtMost } from "./domain/input";
import { LIMITS } from "./domain/limits";
import { parseSecretName } from "./domain/names";
import { invalid } from "./domain/refusal";
import { adminMutation, internalAdminMutation, internalLeaseQuery, viewerQuery, vLeaseArgs } from "./model/access";
import { seal, unseal } from "./model/keys";
import { requireProject } from "./model/projects";
import { removeSecret, secretsOf, storeSecret } from "./model/secrets";

export const names = viewerQuery({
  args: { project: v.string() },
  handler: async (ctx, { project }) => {
    const secrets = await secretsOf(ctx, (await requireProject(ctx, project))._id);
    return secrets.map(({ name }) => name);
  },
});

export const store = internalAdminMutation({
  args: { project: v.string(), name: v.string(), sealed: v.string() },
  handler: async (ctx, { project, name, sealed }) =>
    storeSecret(ctx, (await requireProject(ctx, project))._id, parseSecretName(name), sealed),
});

export const set = action({
  args: { workspaceId: v.id("workspaces"), project: v.string(), name: v.string(), value: v.string() },
  handler: async (ctx, { value, ...args }): Promise<void> => {
    requireAtMost("characters in the secret", value.length, LIMITS.secretLength);
    if (!value.trim()) throw invalid("The secret is empty.");
    if (value.includes("\0")) throw invalid("A variable cannot hold a NUL byte. Encode the secret, as base64 say.");
    // Space around one pasted line is an accident, but ssh refuses a key that has lost its last newline.
    const secret = value.trim().includes("\n") ? value : value.trim();
    await ctx.runMutation(internal.secrets.store, { ...args, sealed: await seal(secret) });
  },
});

export const remove = adminMutation({
  args: { project: v.string(), name: v.string() },
  handler: async (ctx, { project, name }) => removeSecret(ctx, (await requireProject(ctx, project))._id, name.trim()),
});

export const sealedForRun = internalLeaseQuery({
  args: {},
  handler: (ctx) => secretsOf(ctx, ctx.run.projectId),
});

export const forRun = action({
  args: vLeaseArgs,
  handler: async (ctx, lease): Promise<{ name: string; value: string }[]> => {
    const secrets = await ctx.runQuery(internal.secrets.sealedForRun, lease);
    return Promise.all(secrets.map(async ({ name, sealed }) => ({ name, value: await unseal(sealed) })));
  },
});
