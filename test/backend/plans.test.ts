import { describe, expect, it } from "vitest";
import { api } from "../../convex/_generated/api";
import { automated, verdict } from "./autopilot";
import { PUSHED, refused, tables } from "./fixture";

describe("with a person as approver", () => {
  const planning = () => automated({ planFirst: true });

  it("a plan waits under Needs you, is sent back, and its approved revision reaches the build", async () => {
    const w = await planning();
    const first = await w.claim("plan");
    expect(first.publish).toBe(false);
    expect(await w.view()).toMatchObject({ status: "planning", column: "in-progress" });
    await w.finish(first, { type: "session", sessionId: "one" }, { type: "plan", text: "Rewrite it." });
    expect(await w.view()).toMatchObject({ status: "planning", column: "needs-you", plan: { version: 1 } });
    expect(await w.notified()).toEqual(["plan"]);

    await w.ask(api.plans.sendBack, { version: 1, text: "Smaller, please.\r\n" });
    expect((await refused(w.ask(api.plans.approve, { version: 1 }))).message).toMatch(/was sent back/);
    expect((await w.plan("Patch it.")).told.join()).toContain("Smaller, please.");
    expect((await refused(w.ask(api.plans.approve, { version: 1 }))).message).toMatch(/at version 2, not 1/);
    await w.ask(api.plans.approve, { version: 2 });
    expect(await w.build()).toMatchObject({ sessionId: "one", publish: true, plan: { version: 2, text: "Patch it." } });
    expect(await w.ask(api.plans.list)).toMatchObject([
      { version: 2, state: "approved", decision: { by: "Owner" } },
      { version: 1, state: "sent-back", decision: { comments: "Smaller, please." } },
    ]);
  });

  it("two approvals at once start one build", async () => {
    const w = await planning();
    await w.plan();
    const teammate = await w.join("member");
    const both = [w.owner, teammate].map((person) => person.ask(api.plans.approve, { issue: w.issue, version: 1 }));
    expect((await Promise.allSettled(both)).map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
    const [runs, [plan]] = await tables(w.t, "runs", "plans");
    expect(runs.map(({ kind }) => kind)).toEqual(["plan", "implement"]);
    expect(plan.buildId).toBe(runs[1]._id);
    expect((await w.build()).told).toHaveLength(1);
    expect(await w.host.offers()).toEqual([]);
  });

  it("an edit is a new version, which an approval of the old one does not cover", async () => {
    const w = await planning();
    await w.plan();
    await w.ask(api.plans.edit, { version: 1, text: "My way." });
    await refused(w.ask(api.plans.approve, { version: 1 }));
    await w.ask(api.plans.approve, { version: 2 });
    await refused(w.ask(api.plans.edit, { version: 2, text: "Too late." }));
    expect((await w.build()).plan.text).toBe("My way.");
  });

  it("an approval ends the planner's run, and what that run says afterwards changes nothing", async () => {
    const w = await planning();
    const run = await w.claim("plan");
    await run.report({ type: "plan", text: "First." });
    await w.ask(api.plans.approve, { version: 1 });
    expect(await w.host.offers()).toEqual([]);
    await w.finish(run, { type: "plan", text: "Second." }, PUSHED);
    expect(w.github.pulls).toEqual([]);
    expect((await w.claim("implement")).plan.text).toBe("First.");
  });

  it("a planner that submits nothing waits for input, and messages go to it", async () => {
    const w = await planning();
    await w.finish(await w.claim("plan"), PUSHED, { type: "changes", unpublished: true });
    expect(await w.view()).toMatchObject({ status: "waiting-for-input", reason: expect.stringMatching(/plan/) });
    await refused(w.ask(api.issues.publish));
    await w.ask(api.issues.edit, { automation: { planFirst: false } });
    await w.owner.send(w.issue, "Just build it.");
    expect((await w.claim("plan")).told).toEqual(["Just build it."]);
  });

  it("a run that waited through the merge of its branch plans again, on a new branch", async () => {
    const w = await planning();
    await w.plan();
    await w.ask(api.plans.approve, { version: 1 });
    const { branch } = await w.build();
    await w.ask(api.github.pulls.link, { url: w.github.open("theirs").html_url });
    await w.owner.send(w.issue, "One more thing.");
    await w.github.merge(w.github.pulls[0]);
    expect((await w.claim("plan")).branch).not.toBe(branch);
  });

  it("sending a plan back answers the planner's question, and no new plan then waits for input", async () => {
    const w = await planning();
    await w.plan();
    await w.ask(api.plans.approve, { version: 1 });
    await w.build();
    await w.github.merge(w.pull());
    await w.owner.send(w.issue, "One more thing.");
    const question = { type: "asked", key: "q", kind: "question", text: "Which?", options: [] };
    await w.finish(await w.claim("plan"), { type: "plan", text: "Both." }, question);
    await w.ask(api.plans.sendBack, { version: 2, text: "The first." });
    await w.finish(await w.claim("plan"));
    expect(await w.view()).toMatchObject({ status: "waiting-for-input", questions: [] });
  });

  it.each([
    ["a reset", (w) => w.ask(api.issues.reset)],
    ["a merge", (w) => w.github.merge(w.pull()).then(() => w.owner.send(w.issue, "One more thing."))],
  ])("after %s, work needs a new plan and a new approval", async (_, startOver) => {
    const w = await planning();
    await w.plan();
    await w.ask(api.plans.approve, { version: 1 });
    await w.build();
    await startOver(w);
    await refused(w.ask(api.plans.approve, { version: 1 }));
    expect((await w.plan()).plan).toBeUndefined();
    expect((await w.view()).plan).toMatchObject({ version: 2, state: "proposed" });
  });
});

describe("with the reviewer as approver", () => {
  const planning = () => automated({ planFirst: true, agentApprovesPlans: true });

  it("a rejected plan returns to its writer, and an approved one is built with nobody told", async () => {
    const w = await planning();
    await w.finish(await w.claim("plan"), { type: "plan", text: "Rewrite it." }, verdict("approved"));
    expect(await w.view()).toMatchObject({ status: "planning", column: "in-progress" });
    const review = await w.review("changes-requested");
    expect(review).toMatchObject({ plan: { text: "Rewrite it." }, review: { subject: { kind: "plan", version: 1 } } });
    expect((await w.plan("Patch it.")).told.join()).toContain("It is changes-requested.");
    expect((await w.review("approved")).review.previous.summary).toBe("It is changes-requested.");
    expect((await w.claim("implement")).plan.version).toBe(2);
    expect(await w.notified()).toEqual([]);
  });

  it("three revisions that are all rejected end with one notification, and a person can still approve", async () => {
    const w = await planning();
    for (const round of [1, 2, 3, 4]) {
      await w.plan(`Plan ${round}.`);
      await w.review("changes-requested");
    }
    expect(await w.status()).toBe("awaiting-human");
    expect([await w.notified(), await w.host.offers()]).toEqual([["awaiting-human"], []]);
    await w.ask(api.plans.approve, { version: 4 });
    await w.claim("implement");
  });

  it("a verdict on a plan that was edited meanwhile approves nothing", async () => {
    const w = await planning();
    await w.plan();
    const review = await w.claim("review");
    await w.ask(api.plans.edit, { version: 1, text: "Drop the database." });
    await w.finish(review, verdict("approved"));
    expect((await w.claim("review")).plan.version).toBe(2);
  });

  it("a review that fails twice leaves the plan to a person, who may retry it", async () => {
    const w = await planning();
    await w.plan();
    for (const _ of [1, 2]) await w.finish(await w.claim("review"));
    expect(await w.view()).toMatchObject({ column: "needs-you", plan: { can: { retryReview: true } } });
    expect(await w.notified()).toEqual(["review-paused"]);
    await w.ask(api.reviews.retry);
    await w.review("commented");
    expect(await w.view()).toMatchObject({ status: "planning", column: "needs-you" });
  });
});
