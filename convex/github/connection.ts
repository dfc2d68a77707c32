import { v } from "convex/values";
import { internal } from "../_generated/api";
import { action } from "../_generated/server";
import { parseApiUrl } from "../domain/github";
import { invalid } from "../domain/refusal";
import { internalAdminMutation, internalAdminQuery, viewerQuery } from "../model/access";
import { connectionOf, storeConnection } from "../model/connections";
import { seal } from "../model/keys";
import { explainFailure, githubClient } from "./client";

/** Never includes the token. */
export const status = viewerQuery({
  args: {},
  handler: async (ctx) => {
    const connection = await connectionOf(ctx, ctx.workspaceId);
    return {
      account: connection && { login: connection.login, apiUrl: connection.apiUrl },
      acceptsWebhooks: Boolean(process.env.GITHUB_WEBHOOK_SECRET),
    };
  },
});

export const mayConnect = internalAdminQuery({ args: {}, handler: async () => null });

export const store = internalAdminMutation({
  args: { apiUrl: v.string(), login: v.string(), sealedToken: v.string() },
  handler: (ctx, connection): Promise<void> => storeConnection(ctx, { workspaceId: ctx.workspaceId, ...connection }),
});

/** Checks the token with GitHub before keeping it, and returns its account's login. */
export const connect = action({
  args: { workspaceId: v.id("workspaces"), token: v.string(), apiUrl: v.optional(v.string()) },
  handler: async (ctx, { workspaceId, ...args }): Promise<string> => {
    await ctx.runQuery(internal.github.connection.mayConnect, { workspaceId });
    const apiUrl = parseApiUrl(args.apiUrl);
    const token = args.token.trim().replace(/^(bearer|token)\s+/i, "");
    if (!/^[\x21-\x7e]{1,2000}$/.test(token)) throw invalid("That is not a GitHub token. Paste the token alone.");
    const { data } = await githubClient(apiUrl, token)
      .request("GET /user")
      .catch((error: unknown) => {
        throw invalid(`Could not connect to ${apiUrl}. ${explainFailure(error).text}`);
      });
    if (typeof data?.login !== "string")
      throw invalid(`${apiUrl} does not answer as GitHub's API does. Check the URL.`);
    const sealedToken = await seal(token);
    await ctx.runMutation(internal.github.connection.store, { workspaceId, apiUrl, login: data.login, sealedToken });
    return data.login;
  },
});
