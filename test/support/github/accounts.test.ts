import { Octokit } from "@octokit/core";
import { expect, test } from "vitest";
import { PULLS, REPO, refusal, SLUG, setUp } from "./fixture";

test("a 304 costs no quota, and a change ends it", async () => {
  const { github, api, open } = await setUp();
  await open();
  const first = await api(`GET ${PULLS}/1/reviews`);
  const again = () => api(`GET ${PULLS}/1/reviews`, { headers: { "if-none-match": first.headers.etag } });
  const headers = { etag: first.headers.etag, "x-ratelimit-remaining": "4998" };
  await expect(again()).rejects.toMatchObject({ status: 304, response: { headers } });
  await github.approve(SLUG, 1);
  expect((await again()).headers).toMatchObject({
    "x-ratelimit-remaining": "4997",
    "x-oauth-scopes": "repo, workflow",
  });
  expect((await api(`GET ${PULLS}/9`).catch((error) => error)).response.headers["x-ratelimit-remaining"]).toBe("4996");
});

test("refuses under either rate limit and after a revocation, until each is undone", async () => {
  const { github, get } = await setUp();
  const refused = (status, headers) => expect(get(REPO)).rejects.toMatchObject({ status, response: { headers } });
  github.exhaustRateLimit();
  await refused(403, { "x-ratelimit-remaining": "0" });
  expect((await get("/rate_limit")).rate.remaining).toBe(0);
  github.liftRateLimits();
  github.tripSecondaryLimit({ status: 429 });
  await refused(429, { "retry-after": expect.stringMatching(/^\d+$/), "x-ratelimit-remaining": "5000" });
  github.liftRateLimits();
  github.revokeToken();
  await refused(401, {});
  github.issueToken({ token: github.token });
  expect(await get("/user/repos")).toMatchObject([{ full_name: SLUG, permissions: { push: true } }]);
});

test("a renamed repository redirects until its old name is taken", async () => {
  const { github, get, open, listen } = await setUp();
  await listen();
  await github.renameRepository(SLUG, "core");
  expect(github.deliveries[0].payload).toMatchObject({
    action: "renamed",
    changes: { repository: { name: { from: "api" } } },
  });
  expect((await get(REPO)).full_name).toBe("acme/core");
  expect((await open()).html_url).toContain("/acme/core/pull/1");
  expect(github.requests.map(({ status }) => status)).toEqual([301, 200, 307, 201]);
  github.createRepository(SLUG);
  expect(await get(PULLS)).toEqual([]);
});

test("tells each user's permission, and hides a repository from a stranger", async () => {
  const { github, get } = await setUp();
  github.addUser("reviewer", "maintain");
  github.addUser("linter[bot]");
  github.setRole(SLUG, "teammate", "triage");
  const access = (login) => get(`${REPO}/collaborators/${encodeURIComponent(login)}/permission`);
  const all = await Promise.all(["owner", "reviewer", "teammate", "stranger", "linter[bot]"].map(access));
  expect(all.map(({ permission }) => permission)).toEqual(["admin", "write", "read", "none", "none"]);
  expect(all[4].user.type).toBe("Bot");
  await expect(access("nobody")).rejects.toMatchObject(refusal(404, { message: "nobody is not a user" }));
  const stranger = new Octokit({ baseUrl: github.apiUrl, auth: github.issueToken({ login: "stranger" }) });
  await expect(stranger.request(`GET ${REPO}`)).rejects.toMatchObject({ status: 404 });
});

test("a fine-grained token reads jobs and statuses but no checks", async () => {
  const { github } = await setUp();
  const { id } = await github.startWorkflow(SLUG, "topic");
  const { request } = new Octokit({ baseUrl: github.apiUrl, auth: github.issueToken({ token: "github_pat_test" }) });
  await expect(request(`GET ${REPO}/commits/topic/check-runs`)).rejects.toMatchObject({ status: 403 });
  expect((await request(`GET ${REPO}/commits/topic/status`)).headers).not.toHaveProperty("x-oauth-scopes");
  const [job] = (await request(`GET ${REPO}/actions/runs/${id}/jobs`)).data.jobs;
  expect((await request(`GET ${REPO}/actions/jobs/${job.id}`)).data.status).toBe("in_progress");
});

test("held deliveries can be dropped, reordered and repeated", async () => {
  const { github, listen, heard } = await setUp();
  await listen();
  const { held, resume } = github.holdDeliveries();
  await github.openPullRequest(SLUG, "topic");
  await github.setDraft(SLUG, 1, true);
  await github.closePullRequest(SLUG, 1);
  resume();
  for (const index of [2, 1, 2]) expect(await github.deliver(held[index])).toBe(202);
  await github.reopenPullRequest(SLUG, 1);
  expect(heard()).toEqual(
    ["closed", "converted_to_draft", "closed", "reopened"].map((action) => `pull_request.${action}`),
  );
  expect(github.deliveries[0].id).toBe(github.deliveries[2].id);
});
