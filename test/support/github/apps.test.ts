import { createPrivateKey } from "node:crypto";
import { Octokit } from "@octokit/core";
import { Webhooks } from "@octokit/webhooks";
import { SignJWT } from "jose";
import { expect, test } from "vitest";
import { newAppKey } from "./apps";
import { PULLS, REPO, SLUG, setUp, startReceiver } from "./fixture";

const MANIFEST = {
  name: "Slipway Test",
  url: "http://127.0.0.1/",
  redirect_url: "http://127.0.0.1/created",
  setup_url: "http://127.0.0.1/installed",
  default_permissions: { contents: "write", pull_requests: "write" },
  default_events: ["pull_request"],
};

const jwtOf = ({ id, pem }, life = "5m", key = createPrivateKey(pem)) =>
  new SignJWT({})
    .setProtectedHeader({ alg: "RS256" })
    .setIssuer(`${id}`)
    .setIssuedAt()
    .setExpirationTime(life)
    .sign(key);

const submit = (url, fields) => fetch(url, { method: "POST", body: new URLSearchParams(fields), redirect: "manual" });

const queryOf = (response) => Object.fromEntries(new URL(response.headers.get("location")).searchParams);

async function setUpApp() {
  const world = await setUp();
  const { github } = world;
  github.createRepository("acme/web");
  const app = await github.createApp(MANIFEST);
  const { id } = await github.installApp(app.slug, [SLUG, "acme/web"]);
  const as = (auth) => new Octokit({ baseUrl: github.apiUrl, auth }).request;
  const mint = async (limits) =>
    (await as(await jwtOf(app))(`POST /app/installations/${id}/access_tokens`, limits)).data.token;
  return { ...world, app, id, as, mint };
}

test("a manifest becomes an App, which is installed and hears its own events under its own secret", async () => {
  const { github, heard } = await setUp();
  const form = `${github.gitBase}organizations/acme/settings/apps/new?state=abc`;
  const manifest = JSON.stringify({ ...MANIFEST, hook_attributes: { url: await startReceiver("unknown as yet") } });
  expect(await (await submit(form, { manifest })).text()).toContain("Create GitHub App for acme");
  expect((await submit(form, { manifest: JSON.stringify({ ...MANIFEST, default_events: ["status"] }) })).status).toBe(
    422,
  );
  const { code, state } = queryOf(await submit(form, { manifest, confirmed: "yes" }));
  expect(state).toBe("abc");

  const convert = () => new Octokit({ baseUrl: github.apiUrl }).request(`POST /app-manifests/${code}/conversions`);
  const { data: app } = await convert();
  expect(app).toMatchObject({ slug: "slipway-test", pem: expect.stringContaining("BEGIN RSA PRIVATE KEY") });
  await expect(convert()).rejects.toMatchObject({ status: 404 });

  const page = `${app.html_url}/installations/new?state=def`;
  expect(await (await fetch(page)).text()).toContain(SLUG);
  const installed = queryOf(await submit(page, { repository: SLUG }));
  expect(installed).toMatchObject({ setup_action: "install", state: "def" });
  await github.openPullRequest(SLUG, "topic");
  await github.approve(SLUG, 1, { as: "owner" });
  expect(heard()).toEqual(["ping", "installation.created", "pull_request.opened"]);
  const { body, headers, payload } = github.deliveries[2];
  expect(`${payload.installation.id}`).toBe(installed.installation_id);
  expect(await new Webhooks({ secret: app.webhook_secret }).verify(body, headers["x-hub-signature-256"])).toBe(true);
});

test("an App is known by a short-lived JWT signed with its key", async () => {
  const { app, id, as } = await setUpApp();
  expect((await as(await jwtOf(app))(`GET ${REPO}/installation`)).data.id).toBe(id);
  const privateKey = createPrivateKey(newAppKey());
  for (const auth of [await jwtOf(app, "20m"), await jwtOf(app, "5m", privateKey), "not-a-jwt"]) {
    await expect(as(auth)("GET /app")).rejects.toMatchObject({ status: 401 });
  }
});

test("an installation token acts as the bot, within its repositories, permissions and hour", async () => {
  const { github, as, mint } = await setUpApp();
  const bot = as(await mint({ repositories: ["api"], permissions: { pull_requests: "write" } }));
  expect((await bot("GET /installation/repositories")).data.repositories).toMatchObject([{ full_name: SLUG }]);
  const { data: pull } = await bot(`POST ${PULLS}`, { title: "Add a", head: "topic", base: "main" });
  expect(pull.user).toMatchObject({ login: "slipway-test[bot]", type: "Bot" });
  await expect(bot(`PUT ${PULLS}/1/merge`)).rejects.toMatchObject({ status: 403 });
  await expect(bot("GET /user")).rejects.toMatchObject({ status: 403 });
  await expect(bot("GET /repos/acme/web")).rejects.toMatchObject({ status: 404 });
  await expect(mint({ permissions: { checks: "read" } })).rejects.toMatchObject({ status: 422 });
  github.expireInstallationTokens();
  await expect(bot(`GET ${REPO}`)).rejects.toMatchObject({ status: 401 });
});

test("git can require a credential, and records which it was given", async () => {
  const { github, git, mint } = await setUpApp();
  github.requireGitCredentials(SLUG);
  const remote = (token) => `${github.gitBase.replace("//", `//x-access-token:${token}@`)}${SLUG}`;
  const push = (token) => git("-C", "api", "push", remote(token), "HEAD:new");
  await expect(git("clone", remote("unknown"))).rejects.toThrow("Authentication failed");
  await git("clone", remote(github.token));
  expect(github.gitAccess[0]).toMatchObject({ operation: "fetch", credential: "user", login: "owner" });
  await expect(push(await mint({ permissions: { contents: "read" } }))).rejects.toThrow("403");
  await expect(push(await mint({ repositories: ["web"] }))).rejects.toThrow("not found");
  await push(await mint({ repositories: ["api"] }));
  expect(github.gitAccess.at(-1)).toMatchObject({
    operation: "push",
    credential: "installation",
    repositories: [SLUG],
  });
});
