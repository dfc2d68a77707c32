import { expect, test } from "vitest";
import { api } from "../../convex/_generated/api";
import { until } from "../support/machine";
import { commits } from "../support/world";
import { busyWorld } from "../support/worlds";

const world = busyWorld({ host: "trusted" });

const passes = (files) => !(files["renames.txt"] && files["uses.txt"]);
const ci = (files) => ({ passed: passes(files), log: "uses.txt needs the old name" });

/** A workflow that is skipped tests nothing, and spares the minute that Slipway otherwise gives CI to start. */
async function skipCi(slug, issue) {
  const { branch } = await world.waitFor(issue, ({ pullRequests }) => pullRequests.length > 0);
  await (await world.github.startWorkflow(slug, branch)).finish("skipped");
}

/** A project in which a pull request for each file has passed CI alone. All then join the line at once, in order. */
async function lineUp(project, paths, protect = (_slug) => {}, verifyScript = "") {
  const { github, client, scope } = world;
  const slug = await world.addRepository(project, {
    ci: !verifyScript && ci,
    automation: { autoMerge: true, answerCi: false },
  });
  await client.mutation(api.projects.edit, { ...scope, project, verifyScript });
  protect(slug);
  const issues = [];
  for (const path of paths) issues.push(await world.startIssue(commits(path), { project, title: `Add ${path}` }));
  if (verifyScript) await Promise.all(issues.map((issue) => skipCi(slug, issue)));
  const views = await Promise.all(issues.map((issue) => world.waitForStatus(issue, "ready-for-review")));
  const pulls = views.map(({ pullRequests }) => pullRequests[0]);
  // While the base cannot be read, the line starts nothing.
  const restore = github.failNext(`GET /repos/${slug}/branches/main`, 502, 1000);
  for (const [index, { url, headSha: sha }] of pulls.entries()) {
    await client.mutation(api.reviews.approve, { ...scope, issue: issues[index], url, sha });
    // If CI ended during a read, GitHub's rules count as unmet until the next one, and a later approval would get ahead.
    await world.waitForStatus(issues[index], "approved");
  }
  restore();
  return {
    slug,
    issues,
    numbers: pulls.map(({ number }) => number),
    drafts: () => github.pullRequests(slug).filter(({ draft }) => draft),
    requests: (pattern) => github.requests.filter(({ path }) => path.includes(`${slug}/`) && pattern.test(path)),
    merged: (count = issues.length) =>
      Promise.all(issues.slice(0, count).map((issue) => world.waitForStatus(issue, "merged"))),
    expectGreenBase() {
      for (const { sha } of github.log(slug, "main")) expect(passes(github.files(slug, sha))).toBe(true);
    },
  };
}

test.concurrent("batches merge what passes together, and send back what clashes", async () => {
  const line = await lineUp("BAT", ["renames.txt", "other.txt", "uses.txt"]);
  await line.merged(2);
  await world.waitForStatus(line.issues[2], "tests-failed");
  line.expectGreenBase();

  await until(() => !world.github.branches(line.slug).some((name) => name.startsWith("slipway-batch/")));
  expect(line.drafts().some(({ title }) => title.includes(", #"))).toBe(true);
  expect(line.drafts().filter(({ state, merged }) => state === "open" || merged)).toEqual([]);
  const runs = world.github.workflowRuns(line.slug).filter((run) => run.head_branch.startsWith("slipway-batch/"));
  expect(runs).toHaveLength(line.drafts().length);

  const { lines } = await world.json("project", "line", "bat");
  expect(lines).toMatchObject([{ base: "main", mode: "batches", entries: [], batch: null }]);
  expect(lines[0].failures[0]).toMatchObject({ outcome: "sent-back", numbers: [line.numbers[2]], checks: ["test"] });
});

test.concurrent("with no CI, the verify script keeps two changes that fail together from both merging", async () => {
  const verifyScript = 'if [ -e renames.txt ] && [ -e uses.txt ]; then echo "uses.txt needs the old name"; exit 1; fi';
  const line = await lineUp("VER", ["renames.txt", "uses.txt"], undefined, verifyScript);
  await line.merged(1);
  const { reason } = await world.waitForStatus(line.issues[1], "tests-failed");
  expect(reason).toMatch(/verify-script failed when #\d+ was tested with the latest main/);
  line.expectGreenBase();
});

test.concurrent("a base that must be up to date gets an update first, though the token could bypass that", async () => {
  const line = await lineUp("UPD", ["a.txt", "b.txt"], (slug) =>
    world.github.requireChecks(slug, { upToDate: true, adminsBypass: true, via: "protection" }),
  );
  const [, second] = await line.merged();
  expect(line.requests(/update-branch$/)).toHaveLength(1);
  expect(world.github.readFile(line.slug, second.pullRequests[0].headSha, "a.txt")).toBe("a.txt");
  expect([line.drafts(), await world.followUps(line.issues[1])]).toEqual([[], []]);
});

test.concurrent("GitHub's own queue is handed each pull request, and one that it ejects waits for a person", async () => {
  const line = await lineUp("QUE", ["renames.txt", "uses.txt"], (slug) => {
    world.github.requireChecks(slug);
    world.github.requireMergeQueue(slug);
  });
  const isOver = ({ status }) => status === "merged" || status === "awaiting-human";
  const ends = await Promise.all(line.issues.map((issue) => world.waitFor(issue, isOver)));
  expect(ends.map(({ status }) => status).sort()).toEqual(["awaiting-human", "merged"]);
  expect(ends.map(({ reason }) => reason).join()).toContain("left the merge queue unmerged");
  expect([line.drafts(), line.requests(/\/merge$/)]).toEqual([[], []]);
  line.expectGreenBase();
});

test.concurrent("where a batch's branch may not be made, the line goes one at a time and says why", async () => {
  const line = await lineUp("ONE", ["a.txt", "b.txt"], (slug) => world.github.forbidBranches(slug, /^slipway-batch/));
  await line.merged();
  expect([line.drafts().length, line.requests(/update-branch$/).length]).toEqual([0, 1]);
  expect(await world.cli("project", "line", "ONE")).toMatch(/one at a time.*creations being restricted/s);
});
