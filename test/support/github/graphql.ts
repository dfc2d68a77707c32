import { Hono } from "hono";
import { z } from "zod";
import { type Api, bodyOf } from "./rest/protocol";
import { numbered, requireRepository, type Site } from "./state";

const request = z.object({
  query: z.string().regex(/isMergeQueueEnabled/),
  variables: z.object({ owner: z.string(), repo: z.string(), number: z.number() }),
});

/** Answers the one question that comes before a merge. No repository here has a merge queue. */
export function graphqlRoutes(site: Site) {
  return new Hono<Api>().post("/", async (c) => {
    const { owner, repo, number } = (await bodyOf(c, request)).variables;
    const { id, merge, closedAt } = numbered(requireRepository(site, `${owner}/${repo}`).pulls, String(number));
    const state = merge ? "MERGED" : closedAt ? "CLOSED" : "OPEN";
    const pullRequest = { id: `PR_${id}`, state, isMergeQueueEnabled: false, isInMergeQueue: false };
    return c.json({ data: { repository: { pullRequest } } });
  });
}
