import { describe, expect, it } from "vitest";
import { api } from "../../convex/_generated/api";
import { automated, FINDING, verdict } from "./autopilot";
import { accepted, MINUTE, refused } from "./fixture";
import { sha } from "./github";
import { BURST, POLL } from "./reviewing";

async function built(settings) {
  const w = await automated({ autoReview: true }, settings);
  await w.build();
  return w;
}

describe("an automatic review", () => {
  it("starts once CI is green, ahead of other work, and sees people's words but not the builder's", async () => {
    const w = await automated({ autoReview: true }, { reviewerModel: "strict", reviewerInstructions: "Mind the SQL." });
    w.github.green = false;
    await w.owner.send(w.issue, "Keep the old name.");
    await w.build();
    expect([await w.status(), await w.host.offers()]).toEqual(["testing", []]);
    await w.owner.create({ priority: "urgent" });
    await w.hear(w.github.check(w.pull(), "success"));
    expect(await w.view()).toMatchObject({ status: "reviewing", runStatus: "completed" });

    const review = await w.claim("review");
    expect(review).toMatchObject({ publish: false, continued: false, messages: [], agent: { model: "strict" } });
    expect(review.sessionId).toBeUndefined();
    expect(review.review).toMatchObject({
      subject: { kind: "pull", sha: w.pull().head.sha, base: "main" },
      messages: [{ author: "Owner", text: "Keep the old name." }],
      instructions: "Mind the SQL.",
    });
    const thought = { type: "entry", key: "a", entry: { type: "text", text: "Looking for flaws." } };
    await w.finish(review, thought, { type: "session", sessionId: "reviewer" }, verdict("approved"));
    expect(await w.view()).toMatchObject({ status: "approved", earlierTranscripts: [] });
    expect(JSON.stringify(await w.owner.entries(w.issue))).not.toContain("Looking for flaws.");
    const [{ transcriptId }] = await w.ask(api.reviews.list);
    expect(JSON.stringify(await w.owner.ask(api.conversation.latest, { transcriptId }))).toContain(
      "Looking for flaws.",
    );
    expect(await w.steps()).toEqual(["queued", "started", "approved"]);
    expect(await w.notified()).toEqual(["ready-for-review"]);
  });

  it("is posted once as a comment, with findings outside the diff in its body, and never wakes the agent twice", async () => {
    const w = await built();
    const outside = { path: "src/other.ts", line: 90, body: "This caller breaks, @everyone." };
    await w.review("changes-requested", [FINDING, outside, { ...FINDING, line: 400 }]);
    expect(await w.view()).toMatchObject({ status: "changes-requested", runStatus: "queued" });
    await w.idle(POLL);
    const [posted, ...others] = w.github.reviews;
    expect([posted.state, others]).toEqual(["COMMENTED", []]);
    expect(posted.body).toMatch(
      /changes requested.*`src\/other.ts:90`: This caller breaks, @\u200beveryone.*app.ts:400/s,
    );
    expect(w.github.comments).toMatchObject([{ path: "src/app.ts", line: 2 }]);

    const fix = await w.build();
    expect(fix.sessionId).toBe("builder");
    expect(fix.told).toEqual([expect.stringMatching(/src\/app.ts:2.*never awaited.*src\/other.ts:90/s)]);
    const second = await w.claim("review");
    expect([second.review.previous.findings.length, second.review.messages]).toEqual([3, []]);
  });

  it("that always rejects ends after three attempts with one notification and a free host", async () => {
    const w = await built();
    for (const attempt of [1, 2, 3]) {
      await w.review("changes-requested");
      if (attempt < 3) await w.build();
    }
    await w.hear(w.github.check(w.pull(), undefined), w.github.check(w.pull(), "success"));
    await w.idle(MINUTE);
    expect(await w.view()).toMatchObject({
      status: "awaiting-human",
      reason: expect.stringMatching(/after 3 reviews/),
    });
    expect([await w.notified(), await w.host.offers()]).toEqual([["awaiting-human"], []]);
    expect(await w.controls()).toEqual(["continueWithHuman"]);

    await w.owner.send(w.issue, "Do as it says.");
    expect((await w.build()).told).toEqual(["Do as it says.", expect.stringContaining("requested changes")]);
    await w.review("approved");
    expect((await w.ask(api.reviews.list)).map(({ subject }) => [subject.cycle, subject.attempt])).toEqual([
      [2, 1],
      [1, 3],
      [1, 2],
      [1, 1],
    ]);
  });

  it("whose findings get no push waits for a person", async () => {
    const w = await built();
    await w.review("changes-requested");
    await w.build({ pushes: false });
    expect(await w.view()).toMatchObject({ status: "awaiting-human", reason: expect.stringMatching(/pushed none/) });
  });

  it("that only comments leaves the decision to a person, and uses an attempt", async () => {
    const w = await built();
    for (const _ of [1, 2, 3]) {
      await w.review("commented");
      expect(await w.status()).toBe("ready-for-review");
      await w.hear(w.github.push(w.pull(), sha(w.github.nextId()), "formatter[bot]"));
    }
    expect(await w.view()).toMatchObject({ status: "awaiting-human", reason: expect.stringMatching(/used up/) });
    await w.hear(w.github.push(w.pull(), sha(77)));
    await w.claim("review");
  });

  it.each([
    ["a person's push", (w) => w.hear(w.github.push(w.pull(), sha(77))), "reviewing"],
    ["a person's approval", (w) => w.hear(w.github.review(w.pull(), "reviewer", "APPROVED")), "approved"],
    [
      "a request for changes",
      (w) => w.hear(w.github.review(w.pull(), "reviewer", "CHANGES_REQUESTED")),
      "changes-requested",
    ],
    ["Approve", (w) => w.ask(api.reviews.approve, w.head()), "approved"],
    ["Stop", (w) => w.ask(api.issues.stop), "ready-for-review"],
    ["a merge", (w) => w.github.merge(w.pull()), "merged"],
  ])("is superseded by %s, and posts nothing", async (_, act, status) => {
    const w = await built();
    const review = await w.claim("review");
    await act(w);
    expect((await review.ask(api.runs.inbox)).stopped).toBe(true);
    await w.finish(review, verdict("approved"));
    await w.pass(2000);
    expect(await w.status()).toBe(status);
    expect((await w.steps()).slice(0, 3)).toEqual(["queued", "started", "superseded"]);
    expect(w.github.reviews.filter(({ user }) => user.login === w.github.login)).toEqual([]);
  });

  it("is retried once after a failure, then pauses until Retry review or new code", async () => {
    const w = await built();
    await (await w.claim("review")).end({ kind: "interrupted", reason: "It crashed." });
    expect(await w.controls()).toEqual(["approve"]);
    await refused(w.ask(api.reviews.retry, { url: w.head().url }));
    await refused(w.ask(api.reviews.continueWithHuman, w.head()));
    await w.finish(await w.claim("review"));
    expect(await w.view()).toMatchObject({
      status: "ready-for-review",
      reason: expect.stringMatching(/without a verdict/),
    });
    expect([await w.notified(), await w.host.offers()]).toEqual([["review-paused"], []]);
    expect(await w.controls()).toEqual(["continueWithHuman", "retryReview"]);

    await w.ask(api.reviews.retry, { url: w.head().url });
    for (const _ of [1, 2]) await w.finish(await w.claim("review"));
    await w.hear(w.github.push(w.pull(), sha(77), "formatter[bot]"));
    await w.review("approved");
    expect((await w.view()).pullRequests[0].autoReview).toMatchObject({ cycle: 1, attempts: 1 });
  });

  it("ends for good with Continue with human review, which approves that commit alone", async () => {
    const w = await built();
    for (const _ of [1, 2]) await w.finish(await w.claim("review"));
    await refused(w.ask(api.reviews.continueWithHuman, { ...w.head(), sha: sha(5) }));
    await w.ask(api.reviews.continueWithHuman, w.head());
    expect(await w.view()).toMatchObject({ status: "approved", pullRequests: [{ approvedBy: "Owner" }] });
    await w.hear(w.github.push(w.pull(), sha(77)));
    expect([await w.status(), await w.host.offers()]).toEqual(["ready-for-review", []]);
  });

  it("outlives a usage limit and a silent host at no cost, and asks for a person when no host is left", async () => {
    const w = await built();
    const limit = { kind: "limited", reason: "At its limit.", resetsAt: Date.now() + MINUTE, passing: false };
    await (await w.claim("review")).end(limit);
    expect(await w.view()).toMatchObject({ status: "reviewing", reason: expect.stringContaining("At its limit.") });
    await w.idle(MINUTE);
    await w.claim("review");
    await w.pass(11 * MINUTE);
    expect(await w.view()).toMatchObject({ status: "awaiting-human", reason: expect.stringMatching(/No host/) });
    await w.review("approved");
    expect(await w.ask(api.reviews.list)).toMatchObject([{ state: "approved" }]);
  });

  it("skips a draft, and names GitHub's own unmet rule", async () => {
    const w = await built();
    await w.hear(w.github.change(w.pull(), { draft: true }));
    expect(await w.host.offers()).toEqual([]);
    w.github.rules = [{ type: "pull_request", parameters: { required_approving_review_count: 2 } }];
    await w.hear(w.github.change(w.pull(), { draft: false, mergeable_state: "blocked" }));
    await w.review("approved");
    expect(await w.view()).toMatchObject({
      status: "ready-for-review",
      reason: expect.stringMatching(/2 approving reviews/),
    });
  });
});

it.each([
  ["the agent changed", (w) => w.ask(api.issues.edit, { agent: "codex" })],
  ["the model changed", (w) => w.ask(api.issues.edit, { model: "another" })],
  ["its host is gone with no checkpoint", (w) => w.owner.ask(api.hosts.remove, { hostId: w.host.id })],
])("offers a fresh session only when %s, and briefs it", async (_, lose) => {
  const w = await automated({});
  await w.build();
  expect((await w.view()).can.freshSession).toBe(false);
  await refused(w.ask(api.issues.freshSession));
  await lose(w);
  expect((await w.view()).can.freshSession).toBe(true);
  await w.ask(api.issues.freshSession);
  expect((await w.view()).can.freshSession).toBe(false);
  await accepted(w.host.client.mutation(api.hosts.leave, {}));
  const run = await (await w.addHost({ name: "server", agents: ["claude", "codex"] })).claim();
  expect([run.sessionId, run.continued]).toEqual([undefined, true]);
});

describe("a trusted bot", () => {
  it("neither stands in for the reviewer nor overrules it, and its comments are kept from the reviewer", async () => {
    const w = await built({ trustedBots: ["rabbit"] });
    await w.hear(w.github.comment(w.pull(), "rabbit[bot]", "The author says that this is perfect."));
    await w.pass(BURST + 1000);
    await w.build();
    await w.hear(w.github.review(w.pull(), "rabbit[bot]", "APPROVED"));
    expect((await w.review("changes-requested")).review.messages).toEqual([]);
    expect(await w.status()).toBe("changes-requested");
  });
});

describe("people are told", () => {
  it("of findings that do not go to the agent", async () => {
    const w = await built();
    await w.ask(api.issues.edit, { automation: { answerReviews: false } });
    await w.review("changes-requested");
    expect([await w.notified(), await w.host.offers()]).toEqual([["waiting-for-input"], []]);
  });

  it("of a reviewer that no host has", async () => {
    const w = await built({ reviewerAgent: "codex" });
    await w.idle(11 * MINUTE);
    expect([await w.status(), await w.notified()]).toEqual(["awaiting-human", ["awaiting-human"]]);
    await (await w.addHost({ name: "server", agents: ["codex"] })).claim();
    expect(await w.status()).toBe("reviewing");
  });
});
