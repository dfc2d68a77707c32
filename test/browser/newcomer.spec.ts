import { script } from "../support/agent";
import { REPOSITORY } from "../support/world";
import { expect, test } from "./fixtures";
import { button, card, choose, column, field, region, said } from "./pages";

test.use({ worldOptions: { setUp: false, host: "trusted" } });

test("a newcomer goes from the printed link and an empty board to a merged card", async ({ team, world }) => {
  const page = await team.newBrowser();
  await page.goto(world.signInUrl);
  await expect(page.getByRole("heading", { name: "Add your first project" })).toBeVisible();
  await field(page, "Repository").fill(REPOSITORY);
  await choose(page, "Agent", "scripted");
  await button(page, "Add project").click();

  await page.getByRole("link", { name: "Connect GitHub" }).click();
  await field(page, "Token").fill("wrong");
  await field(region(page, "Paste a token"), "Enterprise URL (optional)").fill(world.github.apiUrl);
  await button(page, "Connect").click();
  await expect(page.getByRole("alert")).toContainText("Could not connect");
  await field(page, "Token").fill(world.github.token);
  await button(page, "Connect").click();
  await expect(page.getByText("Connected as")).toBeVisible();
  await expect(page.getByText("A secret is set.")).toBeVisible();

  await page.getByRole("link", { name: "Board", exact: true }).click();
  await button(page, "Write an issue").click();
  await field(page, "Title").fill("Say hello");
  await field(page, "Description").fill(
    script({ write: "hello.txt", content: "Hello\n" }, { commit: "Say hello" }, { say: "Added the greeting." }),
  );
  await page.keyboard.press("ControlOrMeta+Enter");

  await expect(
    card(column(page, "Review"), "SHO-1").getByRole("link", { name: "Pull request #1, open" }),
  ).toBeVisible();
  await world.github.merge(REPOSITORY, 1);
  await expect(card(column(page, "Done"), "SHO-1")).toContainText("Merged");
  expect(world.github.readFile(REPOSITORY, "main", "hello.txt")).toBe("Hello\n");
  await page.getByRole("link", { name: "Say hello" }).click();
  await expect(said(page, "Added the greeting.")).toBeVisible();
});
