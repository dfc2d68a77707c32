import { expect, test } from "./fixtures";
import { button, field } from "./pages";

test("a project is added and configured, and a refused setting stays in its field", async ({ owner }) => {
  await owner.getByRole("link", { name: "Settings" }).click();
  await field(owner, "Repository").fill("https://github.com/acme/website");
  await button(owner, "Add project").click();
  await expect(owner.getByRole("heading", { level: 1 })).toHaveText("WEB");

  await field(owner, "Set-up script").fill("npm ci\nnpm run build");
  await field(owner, "Most runs at once").fill("3");
  await field(owner, "Branch template").fill("work/{title}");
  await owner.getByRole("switch", { name: "Create pull requests" }).click();
  await button(owner, "Save").click();
  await expect(owner.getByRole("alert")).toContainText("needs {id}");
  await field(owner, "Branch template").fill("work/{id}");
  await button(owner, "Save").click();
  await expect(owner.getByText("Saved")).toBeVisible();

  await field(owner, "Name").fill("NPM_TOKEN");
  await field(owner, "Value").fill("not-a-real-token");
  await button(owner, "Add secret").click();
  await expect(field(owner, "Value")).toHaveValue("");

  await owner.reload();
  await expect(field(owner, "Set-up script")).toHaveValue("npm ci\nnpm run build");
  await expect(field(owner, "Most runs at once")).toHaveValue("3");
  await expect(owner.getByRole("switch")).not.toBeChecked();
  await button(owner, "Remove NPM_TOKEN").click();
  await expect(owner.getByText("NPM_TOKEN")).toHaveCount(0);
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
  await expect(field(teammate, "Command")).toHaveValue(new RegExp(`^slipway host connect ${world.url} [0-9a-f]{32}$`));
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
