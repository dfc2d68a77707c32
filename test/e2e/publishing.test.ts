import { describe, expect, test } from "vitest";
import type { Step } from "../support/agent";
import { commits, PAUSE, REPOSITORY } from "../support/world";
import { busyWorld } from "../support/worlds";

const describes: Step = { mcp: "describe_pull_request", arguments: { title: "In the agent's words", body: "Why." } };
const resolves = "printf both > shared.txt && git add -A";

const world = busyWorld({
  host: "trusted",
  agents: {
    diligent: {
      playbook: [
        { match: "Finish or abort the rebase", steps: [{ run: `${resolves} && git rebase --continue` }] },
        { match: "about to publish", steps: [{ commit: "Commit the rest" }, describes] },
        {
          match: "Run `(?<command>git (?:merge|rebase) [^`]+)`",
          steps: [{ run: `$<command>; ${resolves} && git commit --no-edit; git rebase --continue` }],
        },
      ],
    },
  },
});

const read = (branch: string, ...files: string[]) =>
  files.map((file) => world.github.readFile(REPOSITORY, branch, file));
const history = (branch: string) => world.github.log(REPOSITORY, branch).map(({ sha }) => sha);
const pullOf = (branch?: string) => world.github.pullRequests(REPOSITORY).filter(({ head }) => head.ref === branch);
const requests = async (issue: string) => (await world.said(issue)).match(/^Asked the agent: .*/gm) ?? [];

/** An issue whose pull request is open, and whose agent has been sent these steps and is paused after them. */
async function inReview(steps: Step[], agent = "diligent") {
  const issue = await world.startIssue([...commits("first.txt"), describes], { agent });
  const { branch = "" } = await world.waitFor(issue, ({ pullRequests }) => pullRequests.length > 0);
  await world.send(issue, ...steps, { say: "Paused." }, PAUSE);
  await world.waitForText(issue, "Paused.");
  const finish = async () => {
    await world.release(issue);
    return world.settled(issue);
  };
  return { issue, branch, finish };
}

describe.concurrent("the publishing turn", () => {
  test("asks once for what is left to be committed and worded", async () => {
    const issue = await world.startIssue([{ write: "loose.txt", content: "loose" }], { agent: "diligent" });
    const { branch = "" } = await world.settled(issue);
    expect(await requests(issue)).toEqual([expect.stringMatching(/Commit what belongs.*describe_pull_request/)]);
    expect(read(branch, "loose.txt")).toEqual(["loose"]);
    expect(pullOf(branch)).toMatchObject([{ title: "In the agent's words", body: expect.stringContaining(issue) }]);
  });

  test("is left out when there is nothing to ask", async () => {
    const issue = await world.startIssue([...commits("a.txt"), describes]);
    await world.waitForStatus(issue, "ready-for-review");
    expect(await requests(issue)).toEqual([]);
  });

  test("is not repeated for an agent that ignores it, and what is uncommitted waits for Create PR", async () => {
    const issue = await world.startIssue([...commits("a.txt"), { write: "b.txt", content: "b" }], { title: "Half" });
    const { branch = "", can } = await world.settled(issue);
    expect(await requests(issue)).toHaveLength(1);
    expect(pullOf(branch)).toMatchObject([{ title: "Half", body: expect.stringContaining("- Write a.txt") }]);
    expect(read(branch, "b.txt")).toEqual([undefined]);
    expect(can.publish).toBe(true);
  });

  test("with create-pr off, nothing is pushed until a person asks", async () => {
    await world.addProject("OFF", REPOSITORY);
    await world.cli("project", "set", "OFF", "create-pr=false");
    const issue = await world.startIssue(commits("a.txt"), { project: "OFF" });
    const { branch = "", ...idle } = await world.settled(issue);
    expect(idle).toMatchObject({ status: "waiting-for-input", can: { publish: true }, changes: { files: 1 } });
    expect(() => history(branch)).toThrow();
    await world.cli("issue", "publish", issue);
    await world.waitForStatus(issue, "ready-for-review");
  });
});

describe.concurrent("an agent that wanders", () => {
  test.for([
    "git switch -c elsewhere",
    "git switch --detach",
    "git switch -c fresh origin/main",
    "git branch -m renamed",
  ])("after `%s`, all of its work is published on the issue's branch", async (run) => {
    const issue = await world.startIssue([...commits("before.txt"), { run }, ...commits("after.txt")]);
    const { branch = "" } = await world.waitForStatus(issue, "ready-for-review");
    expect(read(branch, "before.txt", "after.txt")).toEqual(["before.txt", "after.txt"]);
  });

  test("its work is published when it ends by looking at the base", async () => {
    const issue = await world.startIssue([...commits("a.txt"), { run: "git switch --detach origin/main" }]);
    const { branch = "" } = await world.settled(issue);
    expect(read(branch, "a.txt")).toEqual(["a.txt"]);
  });

  const amend: Step = { run: "printf amended > first.txt && git commit -qa --amend --no-edit" };

  test("a pushed commit that it amends is replaced", async () => {
    const { branch, finish } = await inReview([amend]);
    const [replaced] = history(branch);
    await finish();
    expect(read(branch, "first.txt")).toEqual(["amended"]);
    expect(history(branch)).not.toContain(replaced);
  });

  test("an amendment loses nothing that a person pushed meanwhile", async () => {
    const { branch, finish } = await inReview([amend]);
    const theirs = await world.github.pushCommit(REPOSITORY, branch, { "theirs.txt": "theirs" });
    await finish();
    expect(read(branch, "first.txt", "theirs.txt")).toEqual(["amended", "theirs"]);
    expect(history(branch)).toContain(theirs);
  });

  const stuckRebase: Step[] = [
    { run: "git switch -qc side && printf side > shared.txt && git add -A && git commit -qm Side && git switch -q -" },
    ...commits("shared.txt"),
    { run: "git rebase side" },
  ];

  test("it is asked to finish a rebase that it left half done", async () => {
    const issue = await world.startIssue(stuckRebase, { agent: "diligent" });
    const { branch = "" } = await world.waitForStatus(issue, "ready-for-review");
    expect(read(branch, "shared.txt")).toEqual(["both"]);
  });

  test("if it does not, no conflict marker is published and the issue says why", async () => {
    const issue = await world.startIssue(stuckRebase);
    const { reason, branch = "" } = await world.waitForStatus(issue, "run-failed");
    expect(reason).toMatch(/rebase unfinished, so nothing was published/);
    expect(() => history(branch)).toThrow();
  });
});

describe.concurrent("a person's pushes", () => {
  test.for([
    { force: false, theirFile: "theirs.txt", files: { "theirs.txt": "theirs", "shared.txt": "mine" } },
    { force: false, theirFile: "shared.txt", files: { "shared.txt": "both" } },
    { force: true, theirFile: "theirs.txt", files: { "theirs.txt": "theirs", "shared.txt": "mine" } },
    { force: true, theirFile: "shared.txt", files: { "shared.txt": "both" } },
  ])("one to $theirFile during a turn is built upon (force: $force)", async ({ force, theirFile, files }) => {
    const { issue, branch, finish } = await inReview(commits("shared.txt", "mine"));
    const theirs = await world.github.pushCommit(REPOSITORY, branch, { [theirFile]: "theirs" }, { force });
    const { runStatus, runs } = await finish();
    expect(runStatus).toBe("completed");
    expect((await world.waitForStatus(issue, "ready-for-review")).runs).toHaveLength(runs.length);
    expect(history(branch)).toContain(theirs);
    expect(read(branch, ...Object.keys(files))).toEqual(Object.values(files));
    expect(read(branch, "first.txt"), "a force-push removes it for good").toEqual([force ? undefined : "first.txt"]);
  });

  test("a conflict that the agent does not resolve leaves their commit alone, and asks for a person", async () => {
    const { branch, finish } = await inReview(commits("shared.txt", "mine"), "scripted");
    const theirs = await world.github.pushCommit(REPOSITORY, branch, { "shared.txt": "theirs" });
    expect(await finish()).toMatchObject({ status: "awaiting-human", reason: expect.stringContaining("conflicts") });
    expect(history(branch)[0]).toBe(theirs);
  });

  test("one between runs is in the checkout when the agent starts, and survives the agent dropping it", async () => {
    const issue = await world.startIssue(commits("first.txt"));
    const { branch = "" } = await world.settled(issue);
    const theirs = await world.github.pushCommit(REPOSITORY, branch, { "theirs.txt": "from a teammate" });
    await world.send(issue, { run: "cat theirs.txt; git reset -q --hard HEAD^" }, ...commits("second.txt"));
    await world.settled(issue);
    expect(await world.said(issue)).toContain("from a teammate");
    expect(history(branch)).toContain(theirs);
    expect(read(branch, "second.txt")).toEqual(["second.txt"]);
  });
});
