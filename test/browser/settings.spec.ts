import { api } from "../../convex/_generated/api";
import { audit } from "./audit";
import { expect, test } from "./fixtures";
import { button, field, region } from "./pages";

test("a project is added and configured, and a refused setting stays in its field", async ({ owner }) => {
  await owner.getByRole("link", { name: "Settings" }).click();
  await field(owner, "Repository").fill("https://github.com/acme/website");
  await button(owner, "Add project").click();
  await expect(owner.getByRole("heading", { level: 1 })).toHaveText("WEB");

  await field(owner, "Set-up script").fill("npm ci\nnpm run build");
  await field(owner, "Most runs at once").fill("3");
  await field(owner, "Branch template").fill("work/{title}");
  const runs = region(owner, "Repository and runs");
  await button(runs, "Save").click();
  await expect(owner.getByRole("alert")).toContainText("needs {id}");
  await field(owner, "Branch template").fill("work/{id}");
  await button(runs, "Save").click();
  await expect(runs.getByText("Saved")).toBeVisible();

  await field(owner, "Name").fill("NPM_TOKEN");
  await field(owner, "Value").fill("not-a-real-token");
  await button(owner, "Add secret").click();
  await expect(field(owner, "Value")).toHaveValue("");

  await owner.reload();
  await expect(field(owner, "Set-up script")).toHaveValue("npm ci\nnpm run build");
  await expect(field(owner, "Most runs at once")).toHaveValue("3");
  await button(owner, "Remove NPM_TOKEN").click();
  await expect(owner.getByText("NPM_TOKEN")).toHaveCount(0);
});

test("a repository is picked from a list, and its automation is saved", async ({ owner, team, world }) => {
  for (const name of ["billing", "blog"]) world.github.createRepository(`acme/${name}`, { files: { "README.md": "" } });
  world.github.requireReviews("acme/billing");
  await owner.goto(`${team.boardUrl}/settings/projects`);
  const offered = owner.getByRole("list", { name: "Repositories on GitHub" }).getByRole("button");
  await expect(offered).toContainText(["acme/billing", "acme/blog", "acme/shop"]);
  await field(owner, "Repository").fill("BIL");
  await expect(offered).toHaveText(["acme/billing"]);
  await audit(owner, "projects");
  await offered.click();
  await expect(owner.getByText("acme/billing requires reviews")).toBeVisible();
  await expect(owner.getByRole("link", { name: "Create a GitHub App" })).toBeVisible();
  await button(owner, "Add project").click();

  const automation = region(owner, "Automation");
  await expect(automation.getByRole("switch")).toHaveCount(5);
  for (const each of await automation.getByRole("switch").all()) await each.click();
  await field(owner, "Ignored checks").fill("codecov/*\nLint, slow\n");
  await field(owner, "Trusted bots").fill("@review-bot, other[bot]");
  await field(owner, "Deployment environment").fill("staging");
  await button(automation, "Save").click();
  await expect(automation.getByText("Saved")).toBeVisible();
  await expect(field(owner, "Trusted bots")).toHaveValue("review-bot\nother[bot]");
  expect((await world.client.query(api.projects.list, world.scope)).find(({ key }) => key === "BIL")).toMatchObject({
    automation: { createPr: false, answerCi: false, answerReviews: false, rerunFailed: true, mentionOnly: true },
    ignoredChecks: ["codecov/*", "Lint, slow"],
    deploymentEnvironment: "staging",
  });
  await audit(owner, "project");
});

test("only a host's owner can share it, and a member gets a command that enrols theirs", async ({
  owner,
  team,
  world,
}) => {
  const teammate = await team.join("Builder", "member");
  for (const page of [owner, teammate]) await page.getByRole("link", { name: "1 host online" }).click();
  await expect(teammate.getByRole("listitem").filter({ hasText: "scripted" })).toContainText("Ready");
  await expect(teammate.getByRole("switch")).toHaveCount(0);
  for (const state of ["Shared", "Personal"]) {
    await owner.getByRole("switch", { name: "Share with the workspace" }).click();
    await expect(teammate.getByText(`Owned by Owner · ${state}`)).toBeVisible();
  }
  await button(teammate, "Make a command").click();
  await expect(field(teammate, "Command")).toHaveValue(
    new RegExp(`^slipway host connect ${world.url} [0-9a-f]{32} && slipway host run$`),
  );
  await expect(teammate.getByText("works only on this machine")).toBeVisible();
});

test("a new name shows for everyone", async ({ owner, team }) => {
  const teammate = await team.join("Before", "member");
  await owner.goto(`${team.boardUrl}/settings/members`);
  await teammate.getByRole("link", { name: "Profile of Before" }).click();
  await field(teammate, "Name").fill("After");
  await button(teammate, "Save").click();
  await expect(owner.getByRole("list", { name: "Members" })).toContainText("After");
});
