import { beforeAll, describe, expect, test } from "vitest";
import { type Playbook, script } from "../support/agent";
import { until } from "../support/machine";
import { commits, PAUSE, type World } from "../support/world";
import { busyWorld } from "../support/worlds";

const agents: Record<string, { playbook: Playbook }> = {
  mending: {
    playbook: [
      { match: "CI failed on", steps: [{ tell: "history" }, ...commits("total.txt", "899")] },
      { match: "Name the unit", steps: [...commits("unit.txt", "cents"), { say: "It is named now." }] },
      {
        match: "conflicts with its base\\. Merge `(?<base>[^`]+)`",
        steps: [{ run: "git merge $<base>; printf both > README.md && git commit -qa --no-edit" }],
      },
    ],
  },
  guessing: { playbook: [{ match: "CI failed on", steps: [{ run: "echo guess >> guesses" }, { commit: "Guess" }] }] },
};

const worlds = { webhooks: busyWorld({ host: "trusted", agents }), polling: busyWorld({ host: "trusted", agents }) };
beforeAll(() => worlds.polling.github.setWebhook(undefined));
const world = worlds.webhooks;

const checksTotal = (files: Record<string, string>) => ({
  passed: files["total.txt"] === "899",
  step: "Check the total",
  log: `AssertionError: expected 899, got ${files["total.txt"]}`,
});

/** An issue whose pull request, #1 of its own repository, is ready for review. */
async function inReview(project: string, settings: Parameters<World["addRepository"]>[1] = {}) {
  const slug = await world.addRepository(project, settings);
  const issue = await world.startIssue(commits("README.md", "mine"), { project });
  const { branch = "" } = await world.waitForStatus(issue, "ready-for-review");
  return { slug, issue, branch };
}

const replies = (slug: string) =>
  world.github.comments(slug, 1).flatMap(({ user, body }) => (user.login === "owner" ? [body] : []));

describe.concurrent("a pull request", () => {
  test.for([
    ["no CI", "NONE"],
    ["a suite that stays empty", "IDLE"],
  ] as const)("with %s is ready for review after a minute", { timeout: 180_000 }, async ([, project]) => {
    const slug = await world.addRepository(project, { ci: false });
    const issue = await world.startIssue(commits("a.txt"), { project });
    const { branch = "", reason } = await world.waitFor(issue, ({ status, reason }) => status === "testing" && reason);
    expect(reason).toContain("for CI to start");
    if (project === "IDLE") world.github.openEmptySuite(slug, branch);
    const { pullRequests } = await world.waitFor(issue, ({ status }) => status === "ready-for-review", 120_000);
    expect(pullRequests).toMatchObject([{ checks: [] }]);
  });

  test.for(["polling", "webhooks"] as const)(
    "goes from red CI through a review to a merge, by %s",
    { timeout: 240_000 },
    async (way) => {
      const { github, ...here } = worlds[way];
      const slug = await here.addRepository("FLOW", { ci: checksTotal, defaultAgent: "mending" });
      const issue = await here.startIssue(commits("total.txt", "900"), { project: "FLOW", title: "Round down" });
      const { branch = "" } = await here.waitForStatus(issue, "ready-for-review");

      const [red] = github.workflowRuns(slug);
      expect(github.workflowRuns(slug).map(({ conclusion }) => conclusion)).toEqual(["failure", "success"]);
      const [failure] = await here.followUps(issue);
      for (const part of ["Job: CI / test", "Step: Check the total", `Link: ${red?.html_url}/job/`, "899, got 900"])
        expect(failure).toContain(part);
      expect(await here.said(issue), "it is the same session").toContain("History:\n1. # Round down");

      const comments = [{ path: "total.txt", line: 1, body: "Of what?" }];
      await github.requestChanges(slug, 1, { body: "Name the unit.", comments });
      await until(() => github.pullRequests(slug)[0]?.requested_reviewers.some(({ login }) => login === "teammate"));
      expect(github.readFile(slug, branch, "unit.txt")).toBe("cents");
      expect(await here.json("issue", "view", issue)).toMatchObject({
        status: "changes-requested",
        reason: "Waiting for teammate to review again.",
        pullRequests: [{ reviews: [{ author: "teammate", state: "changes-requested", outdated: true }] }],
      });

      await github.approve(slug, 1);
      await here.waitForStatus(issue, "approved");
      await github.merge(slug, 1);
      expect((await here.waitForStatus(issue, "merged")).runs).toHaveLength(3);
      expect(await here.followUps(issue)).toEqual([
        failure,
        expect.stringMatching(/teammate requested changes.*Name the unit\..*File: total\.txt:1.*Of what\?/s),
      ]);
      expect(github.pullRequests(slug)).toHaveLength(1);
      expect(github.deliveries.length > 0).toBe(way === "webhooks");
    },
  );

  test("whose CI always fails gets three fixes, and then waits for a person", async () => {
    const slug = await world.addRepository("RED", { ci: checksTotal, defaultAgent: "guessing" });
    const issue = await world.startIssue(commits("total.txt", "900"), { project: "RED" });
    const {
      reason,
      branch = "",
      runStatus,
    } = await world.waitFor(issue, (it) => it.status === "awaiting-human", 100_000);
    expect(reason).toMatch(/CI fails on #1 \(test\) after 3 automatic fixes/);
    expect(runStatus).toBe("completed");
    expect(await world.followUps(issue)).toHaveLength(3);

    await world.github.pushCommit(slug, branch, { "total.txt": "899" });
    await world.waitForStatus(issue, "ready-for-review");
  });

  test("whose CI flaps on one commit gets one follow-up", async () => {
    const slug = await world.addRepository("FLAP", { ci: false });
    const issue = await world.startIssue(commits("a.txt"), { project: "FLAP" });
    const { branch = "" } = await world.waitForStatus(issue, "testing");
    const workflow = await world.github.startWorkflow(slug, branch);
    for (let flap = 0; flap < 3; flap++) {
      await workflow.finish("failure");
      expect((await world.waitForStatus(issue, "awaiting-human")).reason).toContain("the agent pushed no fix");
      await workflow.rerunFailedJobs();
      await world.waitForStatus(issue, "testing");
    }
    await workflow.finish("success");
    expect((await world.waitForStatus(issue, "ready-for-review")).runs).toHaveLength(2);
    expect(await world.followUps(issue)).toHaveLength(1);
  });

  test("that conflicts with its base is mended by the agent", async () => {
    const slug = await world.addRepository("CLASH", { defaultAgent: "mending" });
    const issue = await world.startIssue([...commits("README.md", "mine"), { say: "Paused." }, PAUSE], {
      project: "CLASH",
    });
    await world.waitForText(issue, "Paused.");
    const theirs = await world.github.pushCommit(slug, "main", { "README.md": "theirs" });
    await world.release(issue);
    const { branch = "" } = await world.waitFor(
      issue,
      ({ status, pullRequests }) => status === "ready-for-review" && pullRequests[0]?.mergeability === "mergeable",
    );
    expect(await world.followUps(issue)).toEqual([expect.stringContaining("#1 conflicts with its base")]);
    expect(world.github.readFile(slug, branch, "README.md")).toBe("both");
    expect(world.github.log(slug, branch).map(({ sha }) => sha)).toContain(theirs);
  });

  test("is not moved by a stranger's comment or approval, or by Slipway's own comment", async () => {
    const { slug, issue } = await inReview("WHO");
    await world.github.comment(slug, 1, "From outside the team.", { as: "stranger" });
    await world.github.approve(slug, 1, { as: "stranger" });
    // Each of these is read after what came before it, so its answer shows that the rest was passed over.
    for (const [index, answer] of ["First answer.", "Second answer."].entries()) {
      await world.github.comment(slug, 1, script({ say: answer }));
      await until(() => replies(slug).length > index);
    }

    const bodies = world.github.deliveries.map(({ payload }) => JSON.stringify(payload.comment ?? ""));
    expect(bodies, "its own comment came back").toContainEqual(expect.stringMatching(/Slipway's agent.*First answer/));
    const followUps = await world.followUps(issue);
    expect(followUps.map((text) => text.match(/^\S+ commented:$/gm))).toEqual(Array(2).fill(["teammate commented:"]));
    const { runs, status, pullRequests } = await world.settled(issue);
    expect({ runs: runs.length, status, reviews: pullRequests[0]?.reviews }).toEqual({
      runs: 3,
      status: "ready-for-review",
      reviews: [],
    });
  });

  test("makes one follow-up of a burst of comments, and the answer is posted in their thread", async () => {
    const { slug, issue } = await inReview("TALK", { defaultAgent: "mending" });
    // Not awaited in turn, since a busy machine could then leave more than a burst's gap between them.
    const first = world.github.commentOnLine(slug, 1, { path: "README.md", line: 1, body: "Mine what?" });
    const id = world.github.inlineComments(slug, 1)[0]?.id ?? 0;
    const more = ["I mean the amount.", "Name the unit."].map((body) => world.github.reply(slug, 1, id, body));
    await Promise.all([first, ...more]);

    const answer = await until(() => world.github.inlineComments(slug, 1).find(({ user }) => user.login === "owner"));
    expect(answer).toMatchObject({ in_reply_to_id: id, body: expect.stringContaining("It is named now.") });
    expect(await world.followUps(issue)).toEqual([expect.stringMatching(/Mine what\?.*the amount.*Name the unit/s)]);
    expect(replies(slug)).toEqual([]);
  });

  test("follows GitHub after Stop, and its failure reaches the agent only after Resume", async () => {
    const ci = (files: Record<string, string>) => files["total.txt"] !== "900";
    const { slug, issue, branch } = await inReview("HALT", { ci, defaultAgent: "mending" });
    await world.cli("issue", "stop", issue);
    await world.github.pushCommit(slug, branch, { "total.txt": "900" });
    expect((await world.waitForStatus(issue, "tests-failed")).runStatus).toBe("completed");
    expect(await world.cli("issue", "view", issue)).toMatch(
      /suspended: slipway issue resume HALT-1.*0 of 1 passed\s+test: failed +http/s,
    );
    expect(await world.followUps(issue)).toEqual([]);

    expect(await world.json("issue", "resume", issue)).toMatchObject({ suspended: false });
    await world.waitForStatus(issue, "ready-for-review");
    expect(world.github.readFile(slug, branch, "total.txt")).toBe("899");
  });
});
