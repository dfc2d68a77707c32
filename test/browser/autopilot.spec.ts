import { api } from "../../convex/_generated/api";
import { script, scriptFor, submitPlan, submitVerdict } from "../support/agent";
import { commits } from "../support/world";
import { audit } from "./audit";
import { CONTROLS } from "./controls";
import { expect, test } from "./fixtures";
import { button, choose, details, field, openTab, region, status } from "./pages";

test("on a phone, a plan is sent back, edited and approved, and never changes under its reader", async ({
  owner,
  team,
  world,
}) => {
  const body = scriptFor("planner", submitPlan("1. Round each line."));
  const key = await team.createIssue({ title: "Plan it", body, automation: { planFirst: true }, todo: true });
  await owner.setViewportSize({ width: 375, height: 700 });
  await team.open(owner, key);
  await openTab(owner, "Plan");
  const plan = region(owner, "Plan");
  await expect(plan).toContainText("Round each line.");
  await expect(button(owner, "Approve")).toBeInViewport({ ratio: 1 });

  await button(owner, "Send back").click();
  await field(owner, "Comments").fill(`Round once.\n${scriptFor("planner", submitPlan("1. Round the total."))}`);
  await owner.reload();
  await button(owner, "Send back").click();
  await expect(button(owner, "Version: Version 2")).toBeVisible();
  await button(owner, "Compare").click();
  await expect(region(owner, "Changes since version 1")).toContainText(/Round each line.*Round the total/);
  await audit(owner, "plan");
  await choose(owner, "Version", "Version 1");
  await expect(plan).toContainText("Owner sent this plan back.Round once.");
  await expect(button(owner, "Approve")).toHaveCount(0);
  await button(owner, "Read version 2").click();

  await button(owner, "Edit").click();
  await field(owner, "Plan").fill("1. Round the total, half up.");
  await button(owner, "Save").click();
  await expect(button(owner, "Version: Version 3")).toBeVisible();
  await team.mutate(api.plans.edit, { issue: key, version: 3, text: "1. Round the total, half to even." });
  await expect(plan).toContainText(/not the latest version.*half up/);
  await expect(button(owner, "Approve")).toHaveCount(0);
  await button(owner, "Read version 4").click();
  await expect(button(owner, "Approve")).toBeVisible();
  await owner.keyboard.press("Shift+A");
  await button(owner.getByRole("dialog", { name: "Approve plan version 4?" }), "Approve").click();
  await expect(plan).toContainText("Owner approved this plan.");
  await world.waitFor(key, ({ runs, plan }) => plan.version === 4 && runs[0].kind === "implement");
  await team.cancel(key);
});

const RECOVERY = ["Retry review", "Continue with human review", "Start fresh implementation session"];

test("each recovery control appears only while it applies, and works, on the way to a merge", async ({
  owner,
  team,
  world,
}) => {
  test.slow();
  const build = script(...commits("total.js", "const cents = 1;\nconst total = cents / 3;\n"));
  const bodyWith = (review) => `${scriptFor("reviewer", ...review)}\n${build}`;
  const automation = { autoReview: true };
  const key = await team.createIssue({
    title: "Review it",
    body: bodyWith([{ say: "No verdict." }]),
    automation,
    todo: true,
  });
  const viewer = await team.join("Viewer", "viewer");
  for (const page of [owner, viewer]) await team.open(page, key);
  const offered = owner.getByRole("button", { name: new RegExp(RECOVERY.join("|")) });
  const viewersControls = viewer.getByRole("main").locator(CONTROLS);
  const pull = details(owner).getByRole("article");

  await world.waitFor(key, ({ pullRequests }) => pullRequests[0]?.autoReview?.paused);
  await expect(status(owner)).toContainText("failed 2 times in a row");
  await expect(offered).toHaveText([RECOVERY[0], RECOVERY[1]]);
  await expect(status(viewer)).toContainText("failed 2 times in a row");
  await expect(viewersControls).toHaveCount(0);
  await audit(owner, "paused review");

  const findings = [
    { path: "total.js", line: 2, body: "This is no longer whole cents." },
    { path: "README.md", line: 1, body: "Say how totals round." },
  ];
  const review = [{ say: "Reading the diff." }];
  await team.mutate(api.issues.edit, {
    issue: key,
    body: bodyWith([...review, submitVerdict("changes-requested", "It loses cents.", findings)]),
  });
  await button(owner, "Retry review").click();
  await world.waitForStatus(key, "awaiting-human");
  await expect(status(owner)).toContainText("Awaiting human");
  await expect(offered).toHaveText([RECOVERY[1]]);
  await expect(pull).toContainText("Review cycle 1 1 of 3 attempts");
  await expect(pull.getByRole("list", { name: "Review attempts" }).getByRole("listitem")).toHaveText([
    /Failed/,
    /Failed/,
    /Requested changes/,
  ]);

  await openTab(owner, "Changes");
  await expect(region(owner, "Diff")).toContainText(
    /It loses cents.*Say how totals round.*cents \/ 3;Reviewer.*no longer whole cents/,
  );
  await audit(owner, "findings");
  await openTab(owner, "Timeline");
  await region(owner, "Timeline")
    .getByRole("listitem")
    .filter({ hasText: "requested changes on" })
    .getByRole("link")
    .click();
  await expect(region(owner.getByRole("dialog"), "Log")).toContainText("Reading the diff.");
  await audit(owner, "reviewer's log");
  await owner.keyboard.press("Escape");
  expect(await world.said(key)).not.toContain("Reading the diff.");

  await expect(button(owner, "Merge")).toHaveCount(0);
  await button(owner, "Continue with human review").click();
  await expect(status(owner)).toContainText("Approved");
  await expect(offered).toHaveCount(0);

  await choose(owner, "Model", "large");
  await expect(offered).toHaveText([RECOVERY[2]]);
  const { runs } = await world.view(key);
  await button(owner, RECOVERY[2]).click();
  await expect(offered).toHaveCount(0);
  await world.waitFor(key, (issue) => issue.runs.length > runs.length && issue.runs[0].state === "completed");
  await expect(offered).toHaveCount(0);

  async function merge() {
    await button(owner, "Merge").click();
    await button(owner.getByRole("dialog"), "Merge").click();
    await expect(owner.getByRole("dialog")).toHaveCount(0);
  }
  world.github.failNext("/merge", 405);
  await merge();
  await expect(status(owner)).toContainText("was not merged.");
  await expect(pull).toContainText("Not merged.");
  await expect(viewersControls).toHaveCount(0);
  await merge();
  await expect(status(viewer)).toContainText("Merged");
});
