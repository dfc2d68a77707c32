import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { api } from "../../convex/_generated/api";
import { until } from "../support/machine";
import { commits, REPOSITORY, type World } from "../support/world";
import { sharedWorld } from "../support/worlds";

// A connection belongs to the whole workspace, so each group has a world of its own.

const ALWAYS = Number.POSITIVE_INFINITY;
const OPENING = `POST /repos/${REPOSITORY}/pulls`;

const shows = (world: World, issue: string, text: string) =>
  world.waitFor(issue, ({ reason }) => reason?.includes(text));

const connect = ({ machine, github }: World, token: string) =>
  machine.pipe(token, "github", "connect", "--token-stdin", "--api-url", github.apiUrl);

describe.concurrent("an outage", () => {
  const world = sharedWorld({ host: "trusted" });

  test("shows on the issue and heals, with one pull request even when GitHub's answer was lost", async () => {
    const { github } = world;
    const mendGateway = github.failNext(OPENING, 502, ALWAYS, { afterEffect: true });
    const issue = await world.startIssue(commits("a.txt"));
    expect(await shows(world, issue, "GitHub is not answering (502)")).toMatchObject({ status: "blocked" });
    expect(github.pullRequests(REPOSITORY)).toHaveLength(1);
    mendGateway();
    await world.waitForStatus(issue, "ready-for-review");

    const mendApi = github.failNext("/repos/", 503, ALWAYS);
    await github.approve(REPOSITORY, 1);
    expect(await shows(world, issue, "GitHub is not answering (503)")).toMatchObject({ status: "ready-for-review" });
    mendApi();
    expect((await world.waitForStatus(issue, "approved")).reason).toBeUndefined();
    expect(github.pullRequests(REPOSITORY)).toHaveLength(1);
  });
});

describe.concurrent("a rate limit", () => {
  const world = sharedWorld({ host: "trusted" });

  test("shows on the issue, and the pull request opens by itself when it ends", async () => {
    const { github } = world;
    // Holding the issue at its opening first keeps the limit from ending while the agent still works.
    const mend = github.failNext(OPENING, 503, ALWAYS);
    const issue = await world.startIssue(commits("a.txt"));
    await world.waitForStatus(issue, "blocked");
    github.exhaustRateLimit({ seconds: 10 });
    mend();
    await world.client.mutation(api.issues.retry, { ...world.scope, issue });
    expect(await shows(world, issue, "rate limit is used up")).toMatchObject({ status: "blocked" });
    expect((await world.waitForStatus(issue, "ready-for-review")).runs).toHaveLength(1);
    expect(github.pullRequests(REPOSITORY)).toHaveLength(1);
  });
});

describe.concurrent("a revoked token", () => {
  const world = sharedWorld({ host: "trusted" });

  test("shows on each issue that it holds up, and a new one heals them", async () => {
    const { github } = world;
    const open = await world.startIssue(commits("a.txt"));
    await world.waitForStatus(open, "ready-for-review");
    github.revokeToken();
    await github.approve(REPOSITORY, 1);
    const pushed = await world.startIssue(commits("b.txt"));
    await shows(world, open, "expired or revoked");
    expect(await shows(world, pushed, "expired or revoked")).toMatchObject({ status: "awaiting-human" });
    expect(await world.cli("github", "status")).toMatch(/acme\/shop\n.*expired or revoked/);

    await connect(world, github.issueToken());
    expect((await world.waitForStatus(open, "approved")).reason).toBeUndefined();
    await world.waitForStatus(pushed, "ready-for-review");
    expect(github.pullRequests(REPOSITORY)).toHaveLength(2);
  });
});

describe.concurrent("a GitHub App", () => {
  const world = sharedWorld({ host: "trusted", setUp: false });

  const submit = (url: string, ...fields: [string, string][]) =>
    fetch(url, { method: "POST", body: new URLSearchParams(fields) });

  function everythingUnder(folder: string) {
    const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    return files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1")).join();
  }

  test("made by the manifest flow lends the host a token that the agent never sees", async () => {
    const { github } = world;
    github.setWebhook(undefined);
    github.requireGitCredentials(REPOSITORY);
    github.createRepository("acme/other", { files: { "README.md": "" } });
    const start = { ...world.scope, returnUrl: `${world.url}/`, apiUrl: github.apiUrl };
    const { url, manifest } = await world.client.mutation(api.github.app.begin, start);
    const installPage = await submit(url, ["manifest", manifest], ["confirmed", "yes"]);
    const back = await submit(installPage.url, ["repository", REPOSITORY], ["repository", "acme/other"]);
    expect(back.url).toBe(`${world.url}/?github=connected`);

    await world.addProject("ENG", REPOSITORY);
    const look = { run: "{ env; git config --list; git remote -v; } | tee -a .git/seen" };
    const issue = await world.startIssue([look, ...commits("a.txt")]);
    const { branch = "" } = await world.waitForStatus(issue, "ready-for-review");
    await world.send(issue, look, ...commits("b.txt"));
    await until(() => github.readFile(REPOSITORY, branch, "b.txt"));
    await world.waitForStatus(issue, "ready-for-review");
    const bot = `${github.apps()[0]?.slug}[bot]`;
    expect(github.pullRequests(REPOSITORY)).toMatchObject([{ user: { login: bot } }]);

    expect(new Set(github.gitAccess.map(({ operation }) => operation))).toEqual(new Set(["fetch", "push"]));
    const { checkout, home } = await world.foldersOf(issue);
    const transcript = JSON.stringify(await world.entries(issue));
    const seen = [everythingUnder(checkout), everythingUnder(home), transcript, world.serverLog()].join();
    expect(readFileSync(join(checkout, ".git", "seen"), "utf8")).toContain(`HOME=${home}\n`);
    for (const { token = "", ...access } of github.gitAccess) {
      expect(access).toMatchObject({ credential: "installation", repositories: [REPOSITORY] });
      expect(access.permissions).not.toHaveProperty("pull_requests");
      for (const form of [token, btoa(`x-access-token:${token}`)]) expect(seen.includes(form)).toBe(false);
    }

    await github.approve(REPOSITORY, 1, { as: "owner" });
    await world.waitForStatus(issue, "approved");
    const status = await world.json("github", "status");
    expect(status).toMatchObject({ kind: "app", login: bot, acceptsWebhooks: true });
    expect(status.deliveries[0]).toMatchObject({ event: "pull_request_review", repository: REPOSITORY });
  });
});

describe.concurrent("the github command", () => {
  /** Has a token only for the hosts that have a file in ~/gh-tokens. */
  const GH = `#!/bin/sh\n[ "$1 $2 $3" = "auth token --hostname" ] && cat "$HOME/gh-tokens/$4"\n`;

  const world = sharedWorld({
    host: "none",
    setUp: false,
    before({ home, env }) {
      for (const folder of ["bin", "gh-tokens"]) mkdirSync(join(home, folder));
      writeFileSync(join(home, "bin", "gh"), GH, { mode: 0o755 });
      env.PATH = [join(home, "bin"), env.PATH].join(delimiter);
    },
  });

  test("takes gh's token for the Enterprise host only when told to, shows what is missing, and disconnects", async () => {
    const { github, machine } = world;
    const { host } = new URL(github.apiUrl);
    const server = ["--api-url", github.apiUrl];
    await expect(world.cli("github", "connect", "--from-gh", ...server)).rejects.toThrow(`login --hostname ${host}`);
    writeFileSync(join(machine.home, "gh-tokens", host), `${github.token}\n`);
    await expect(world.cli("github", "connect", ...server)).rejects.toThrow("Nothing was given");
    expect(github.requests).toEqual([]);

    Object.assign(machine.env, { GH_HOST: github.apiUrl });
    expect(await world.json("github", "connect", "--from-gh")).toMatchObject({ login: "owner" });
    await world.cli("project", "add", REPOSITORY, "--key", "ENG");
    expect(await world.cli("github", "status")).toMatch(/owner, by a token.*acme\/shop[^✗]*✓ Read check runs[^✗]*$/s);

    await connect(world, github.issueToken({ token: "github_pat_for_tests" }));
    await github.createIssue(REPOSITORY, { title: "Not imported" });
    expect(await world.cli("github", "status")).toMatch(
      /✗ Read check runs\. Needs Checks.*Recent deliveries.*issues\.opened +acme\/shop +ignored/s,
    );

    await world.cli("github", "disconnect");
    expect(await world.json("github", "status")).toMatchObject({ connected: false, login: null, repositories: [] });
  });
});
