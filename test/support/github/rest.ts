import { type Context, Hono } from "hono";
import { z } from "zod";
import { listedPullPayload, pullPayload, repositoryPayload, userPayload } from "./payloads";
import { closePull, editPull, mergePull, openPull, ownBranch, reopenPull, trialMerge } from "./pulls";
import { OWNER, Refusal, requirePull, requireRepository, type Site, slugOf } from "./state";

const wording = z.object({ title: z.string().optional(), body: z.string().nullish() });
const creation = wording.extend({ head: z.string(), base: z.string(), draft: z.boolean().optional() });
const update = wording.extend({ state: z.enum(["open", "closed"]).optional() });
const merging = z.object({
  merge_method: z.enum(["merge", "squash", "rebase"]).default("merge"),
  sha: z.string().optional(),
  commit_title: z.string().optional(),
  commit_message: z.string().optional(),
});

const REPOSITORY = "/repos/:owner/:name";
const PULL = `${REPOSITORY}/pulls/:number`;

export function restRoutes(site: Site, token: string): Hono {
  const pullAt = (params: { owner: string; name: string; number: string }) =>
    requirePull(site, slugOf(params), params.number);

  return new Hono()
    .use(async (c, next) => {
      const authorization = c.req.header("authorization");
      // A private repository does not admit to a stranger that it exists.
      if (!authorization && c.req.path.includes("/repos/")) throw new Refusal(404, "Not Found");
      if (!authorization) throw new Refusal(401, "Requires authentication");
      if (/^(?:token|bearer) (.+)$/i.exec(authorization)?.[1] !== token) throw new Refusal(401, "Bad credentials");
      c.header("x-oauth-scopes", "repo, workflow");
      await next();
    })
    .get("/user", (c) => c.json({ ...userPayload(site, OWNER), name: OWNER.name, email: OWNER.email }))
    .get(REPOSITORY, (c) =>
      c.json({
        ...repositoryPayload(site, requireRepository(site, slugOf(c.req.param()))),
        permissions: { admin: true, maintain: true, push: true, triage: true, pull: true },
        allow_merge_commit: true,
        allow_squash_merge: true,
        allow_rebase_merge: false,
      }),
    )
    .get(`${REPOSITORY}/pulls`, (c) => {
      const repository = requireRepository(site, slugOf(c.req.param()));
      const { state = "open", head, base } = c.req.query();
      const pulls = repository.pulls
        .map((pull) => listedPullPayload(site, pull))
        .filter((pull) => state === "all" || pull.state === state)
        // GitHub silently ignores a `head` that lacks its `owner:`.
        .filter((pull) => !head?.includes(":") || pull.head.ref === ownBranch(repository, head))
        .filter((pull) => !base || pull.base.ref === base);
      return c.json(paginate(c, pulls.reverse()));
    })
    .post(`${REPOSITORY}/pulls`, async (c) => {
      const repository = requireRepository(site, slugOf(c.req.param()));
      return c.json(pullPayload(site, openPull(site, repository, OWNER, await bodyOf(c, creation))), 201);
    })
    .get(PULL, (c) => {
      const pull = pullAt(c.req.param());
      return c.json(pullPayload(site, pull, pull.closedAt ? null : trialMerge(pull) !== undefined));
    })
    .patch(PULL, async (c) => {
      const pull = pullAt(c.req.param());
      const { state, ...words } = await bodyOf(c, update);
      editPull(site, pull, OWNER, words);
      if (state === "closed") closePull(site, pull, OWNER);
      if (state === "open") reopenPull(site, pull, OWNER);
      return c.json(pullPayload(site, pull));
    })
    .put(`${PULL}/merge`, async (c) => {
      const sha = mergePull(site, pullAt(c.req.param()), OWNER, await bodyOf(c, merging));
      return c.json({ sha, merged: true, message: "Pull Request successfully merged" });
    });
}

async function bodyOf<T>(c: Context, schema: z.ZodType<T>): Promise<T> {
  const isEmpty = (await c.req.text()) === "";
  const json = isEmpty ? {} : await c.req.json().catch(() => Promise.reject(new Refusal(400, "Problems parsing JSON")));
  const parsed = schema.safeParse(json);
  if (!parsed.success) throw new Refusal(422, `Invalid request.\n\n${z.prettifyError(parsed.error)}`);
  return parsed.data;
}

function paginate<T>(c: Context, items: T[]): T[] {
  const size = Math.min(Number(c.req.query("per_page")) || 30, 100);
  const page = Number(c.req.query("page")) || 1;
  if (page * size < items.length) {
    const next = new URL(c.req.url);
    next.searchParams.set("page", String(page + 1));
    c.header("link", `<${next}>; rel="next"`);
  }
  return items.slice((page - 1) * size, page * size);
}
