import { describe, expect, it } from "vitest";
import { api } from "../../convex/_generated/api";
import { MINUTE, PAGE, refused } from "./fixture";
import { sha } from "./github";
import { refuse } from "./github-api";
import { BURST, inReview, POLL } from "./reviewing";

const green = (project) => inReview({ green: true, ...project });
const posted = (github) => github.comments.filter(({ body }) => body.includes("<!-- slipway:"));

it.each(["webhooks", "polling alone"])("goes from red CI through a review to the merge, with %s", async (means) => {
  const { github, pull, view, status, hear, agent, pass } = await inReview();
  const happen = (event) => (means === "webhooks" ? hear(event).then(() => pass(BURST)) : pass(POLL));
  await happen(github.check(pull, "failure"));
  expect(await agent()).toEqual([expect.stringContaining("CI failed")]);
  await happen(github.check(pull, "success"));
  expect(await status()).toBe("ready-for-review");

  await happen(github.review(pull, "reviewer", "CHANGES_REQUESTED", "Not yet", ["Rename this", "And this"]));
  expect(await view()).toMatchObject({ status: "changes-requested", runStatus: "queued" });
  expect(await agent({ says: "Renamed both." })).toEqual([
    expect.stringMatching(
      /reviewer requested changes[\s\S]*Not yet[\s\S]*src\/app.ts:12[\s\S]*Rename this[\s\S]*And this/,
    ),
  ]);
  await happen(github.check(pull, "success"));
  expect(await view()).toMatchObject({
    status: "changes-requested",
    runStatus: "completed",
    reason: "Waiting for reviewer to review again.",
  });
  expect([github.rerequests, posted(github)]).toMatchObject([
    ["reviewer"],
    [{ body: expect.stringContaining("Renamed both.") }],
  ]);

  await happen(github.review(pull, "reviewer", "APPROVED", "Thanks"));
  expect(await view()).toMatchObject({ status: "approved", runStatus: "completed" });
  await happen(github.change(pull, { state: "closed", merged: true }));
  expect(await status()).toBe("merged");
});

describe("reviews", () => {
  it("count each trusted reviewer's latest decision, and approvals only for the head", async () => {
    const { github, pull, status, hear } = await green({ automation: { answerReviews: false } });
    const course = [
      [() => github.review(pull, "reviewer", "CHANGES_REQUESTED"), "changes-requested"],
      [() => github.review(pull, "maintainer", "APPROVED"), "changes-requested"],
      [() => github.review(pull, "reviewer", "COMMENTED", "Hm"), "changes-requested"],
      [() => github.dismiss(pull, "reviewer"), "approved"],
      [() => github.change(pull, { draft: true }), "ready-for-review"],
      [() => github.change(pull, { draft: false }), "approved"],
      [() => github.push(pull, sha(50)), "ready-for-review"],
    ];
    for (const [change, expected] of course) {
      await hear(change());
      expect(await status()).toBe(expected);
    }
  });

  it("ask for a person when the agent pushes nothing for requested changes", async () => {
    const { github, pull, view, hear, agent, pass } = await green();
    await hear(github.review(pull, "reviewer", "CHANGES_REQUESTED", "No"));
    await pass(BURST);
    await agent({ pushes: false });
    expect(await view()).toMatchObject({ status: "awaiting-human", reason: expect.stringMatching(/pushed none/) });
    expect(github.rerequests).toEqual([]);
  });
});

describe("comments", () => {
  it("make one follow-up for a burst", async () => {
    const { github, pull, hear, pass, followUps } = await green();
    for (const text of ["One", "Two", "Three"])
      await hear(github.comment(pull, "reviewer", text)).then(() => pass(2000));
    await pass(BURST);
    expect(await followUps()).toMatchObject([{ text: expect.stringMatching(/One[\s\S]*Two[\s\S]*Three/) }]);
  });

  it("are answered once in their thread, though GitHub's reply is lost, and the answer wakes nothing", async () => {
    const { host, github, pull, hear, agent, pass, followUps } = await green();
    await hear(github.comment(pull, "reviewer", "Why?", { path: "src/app.ts", in_reply_to_id: 3 }));
    await pass(BURST);
    const { fetch } = globalThis;
    globalThis.fetch = async (address, request) => {
      const response = await fetch(address, request);
      return request.method === "POST" ? refuse(502, "Bad gateway") : response;
    };
    await agent({ pushes: false, says: "Ask @maintainer about `@cached`." });
    await hear(github.echo);
    await pass(MINUTE);
    expect(posted(github)).toMatchObject([
      { in_reply_to_id: 3, body: expect.stringContaining("@\u200bmaintainer about `@cached`") },
    ]);
    expect([(await followUps()).length, await host.offers()]).toEqual([1, []]);
  });

  it("are heard from the token's own account, even when they quote Slipway", async () => {
    const { github, pull, hear, pass, followUps } = await green();
    await hear(github.comment(pull, github.login, "Not so.\n> Done.\n> <!-- slipway:abc -->"));
    await pass(BURST);
    expect(await followUps()).toHaveLength(1);
  });

  it("need /slipway where the project says so, and requested changes do not", async () => {
    const { github, pull, hear, pass, followUps } = await green({ automation: { mentionOnly: true } });
    github.comment(pull, "reviewer", "Chatter about docs/slipway");
    github.comment(pull, "reviewer", "/slipway add a test");
    await hear(github.review(pull, "maintainer", "CHANGES_REQUESTED", "", ["Inline"]));
    await pass(BURST);
    const [{ text }] = await followUps();
    expect(text).toMatch(/add a test[\s\S]*Inline/);
    expect(text).not.toContain("Chatter");
  });

  it("are found beyond the first page", async () => {
    const { github, pull, pass, followUps } = await green();
    for (let count = 0; count < 200; count++) github.comment(pull, "stranger", "+1");
    await pass(POLL);
    github.comment(pull, "reviewer", "The 201st");
    await pass(POLL);
    expect(await followUps()).toMatchObject([{ text: expect.stringContaining("The 201st") }]);
  });
});

describe("who may command", () => {
  it("cannot take Slipway's own name", async () => {
    const { owner } = await green();
    const renaming = owner.client.mutation(api.workspaces.editProfile, { name: " Slipway " });
    expect((await refused(renaming)).message).toMatch(/marks automatic messages/);
  });

  it("is no stranger and no bot that the project does not list", async () => {
    const { github, pull, view, hear, pass, followUps } = await green();
    for (const login of ["stranger", "helper[bot]"]) {
      await hear(
        github.comment(pull, login, "/slipway do it"),
        github.review(pull, login, "CHANGES_REQUESTED", "No", ["Here"]),
      );
      await hear(github.review(pull, login, "APPROVED"));
    }
    await pass(POLL);
    expect(await view()).toMatchObject({
      status: "ready-for-review",
      runStatus: "completed",
      pullRequests: [{ reviews: [] }],
    });
    expect(await followUps()).toEqual([]);
  });

  it("is nobody whose access cannot be checked, until it can", async () => {
    const { github, pull, view, hear, pass, followUps } = await green();
    github.intercept = (line) => (line.endsWith("permission") ? refuse(500, "Oops") : undefined);
    await hear(github.comment(pull, "reviewer", "Please"), github.review(pull, "maintainer", "APPROVED"));
    await pass(POLL);
    expect(await view()).toMatchObject({ status: "ready-for-review", reason: expect.stringMatching(/write access/) });
    expect(await followUps()).toEqual([]);
    github.intercept = undefined;
    await pass(MINUTE);
    expect([(await view()).status, await followUps()]).toMatchObject([
      "approved",
      [{ text: expect.stringContaining("Please") }],
    ]);
  });

  it("is a listed bot three times, and again after a person", async () => {
    const { github, pull, view, hear, agent, pass } = await green({ trustedBots: ["@Helper"] });
    const say = (login, text) => hear(github.comment(pull, login, text)).then(() => pass(BURST));
    for (let round = 0; round < 3; round++) await say("helper[bot]", "Nit").then(agent);
    await say("helper[bot]", "One more");
    expect(await view()).toMatchObject({
      status: "awaiting-human",
      reason: expect.stringMatching(/answered bots 3 times/),
    });
    await say("reviewer", "Go on");
    expect(await agent()).toEqual([expect.stringMatching(/One more[\s\S]*Go on/)]);
  });
});

describe("several pull requests", () => {
  it("give the most actionable status and an aggregate, and only the agent's own gets follow-ups", async () => {
    const { owner, github, pull, view, status, ask, hear, followUps } = await green();
    const other = github.open("by-hand");
    github.push(other, sha(70));
    for (const url of [`${other.html_url}/files#diff`, other.html_url]) await ask(api.github.pulls.link, { url });
    await hear(github.review(pull, "reviewer", "APPROVED"), github.check(other, "failure"));
    expect(await view()).toMatchObject({
      status: "tests-failed",
      pullRequestSummary: { label: "1 of 2 reviewed" },
      pullRequests: [
        { own: true, status: "approved", reviews: [{ author: "reviewer", outdated: false }] },
        { own: false, status: "tests-failed" },
      ],
    });
    const { page } = await owner.ask(api.board.list, { column: "review", paginationOpts: PAGE });
    expect(page).toMatchObject([{ pullRequests: [{ status: "approved" }, { status: "tests-failed" }] }]);
    expect(await followUps()).toEqual([]);
    await github.merge(pull);
    expect(await status()).toBe("tests-failed");
    await ask(api.github.pulls.unlink, { url: other.html_url });
    expect(await status()).toBe("merged");
  });

  it("start a new branch for a message once the agent's own is merged", async () => {
    const { owner, host, issue, github, pull, ask } = await green();
    await ask(api.github.pulls.link, { url: github.open("by-hand").html_url });
    await github.merge(pull);
    await owner.send(issue, "More");
    expect((await host.claim()).branch).toBe(`${pull.head.ref}-2`);
  });

  it("refuse a link that is no pull request, is on another GitHub, or does not exist", async () => {
    const { github, ask } = await green();
    const message = async (url) => (await refused(ask(api.github.pulls.link, { url }))).message;
    expect(await message(`${github.url}/acme/api/issues/1`)).toMatch(/not the URL of a pull request/);
    expect(await message("https://other.example/acme/api/pull/1")).toMatch(/connected to 127/);
    expect(await message(`${github.url}/acme/api/pull/99`)).toMatch(/Could not read acme\/api#99/);
  });
});
