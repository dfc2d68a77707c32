import { expect, it } from "vitest";
import { sha } from "./github";
import { inReview, POLL } from "./reviewing";

async function merged(project) {
  const world = await inReview(project);
  await world.github.merge(world.pull);
  await world.pass();
  return { ...world, commit: world.pull.merge_commit_sha };
}

it.each(["webhooks", "polling alone"])("follows the merged commit's deployment, with %s", async (means) => {
  const world = await inReview();
  const { github, pull, status, hear, pass } = world;
  const happen = (event) => (means === "webhooks" ? hear(event) : pass(POLL));
  await happen(github.change(pull, { state: "closed", merged: true, merge_commit_sha: sha(900) }));
  const course = { in_progress: "deploying", failure: "deploy-failed", success: "validating", inactive: "validating" };
  for (const [state, expected] of Object.entries(course)) {
    await happen(github.deploy(sha(900), state));
    expect(await status(), state).toBe(expected);
  }
});

it("takes a later deployment that contains the merge, but no older commit and no preview", async () => {
  const { github, commit, view, status, hear } = await merged();
  await hear(github.deploy(sha(1), "success"), github.deploy(sha(990), "failure", "preview"));
  expect(await status()).toBe("merged");
  await hear(github.deploy(commit, "failure"));
  expect(await view()).toMatchObject({ status: "deploy-failed", reason: expect.stringContaining("production") });
  await hear(github.deploy(sha(991), "success"));
  await hear(github.deploy(sha(992), "failure"));
  expect(await status()).toBe("validating");
});

it("follows only the environment that the project names", async () => {
  const { github, commit, view, hear } = await merged({ deploymentEnvironment: "Staging" });
  await hear(github.deploy(commit, "in_progress", "staging"), github.deploy(commit, "failure"));
  expect(await view()).toMatchObject({
    status: "deploying",
    pullRequests: [{ deployment: { environment: "staging" } }],
  });
});

it("keeps a deployment status set by hand until the next report, and completed for good", async () => {
  const { owner, issue, github, commit, status, hear, pass } = await merged();
  await hear(github.deploy(commit, "in_progress"));
  await owner.move(issue, "validating");
  await pass(5 * POLL);
  expect(await status()).toBe("validating");
  await hear(github.deploy(commit, "failure"));
  expect(await status()).toBe("deploy-failed");
  await owner.move(issue, "completed");
  await hear(github.deploy(commit, "success"));
  expect(await status()).toBe("completed");
});
