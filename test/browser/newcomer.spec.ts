import { script } from "../support/agent";
import { commits, PAUSE, REPOSITORY } from "../support/world";
import { audit } from "./audit";
import { expect, test } from "./fixtures";
import { button, card, column, field, pick, region, said, status, tabTo } from "./pages";

test.use({ worldOptions: { setUp: false, host: "trusted" } });

test("a newcomer goes from the printed link to a merged pull request by keyboard alone", async ({ team, world }) => {
  const page = await team.newBrowser();
  const { keyboard } = page;
  const checklist = region(page, "Getting started");
  async function enter(control, text = "") {
    await tabTo(page, control);
    if (text) await keyboard.insertText(text);
    else await keyboard.press("Enter");
  }

  await page.goto(world.signInUrl);
  await expect(page.getByRole("heading", { name: "Add your first project" })).toBeVisible();
  await audit(page, "first run");
  await enter(field(page, "Repository"), REPOSITORY);
  await enter(page.getByRole("button", { name: /^Agent/ }));
  await expect(page.getByRole("menu")).toBeFocused();
  await keyboard.press("End");
  await expect(page.getByRole("menuitemradio", { name: "scripted" })).toBeFocused();
  await keyboard.press("Enter");
  await expect(button(page, "Agent: scripted")).toBeFocused();
  await enter(button(page, "Add project"));
  await expect(column(page, "Draft")).toBeVisible();
  await expect(checklist).toContainText("2 of 4");

  await enter(checklist.getByRole("link", { name: "Connect GitHub" }));
  await enter(field(page, "Token"), "wrong");
  await enter(field(region(page, "Paste a token"), "Enterprise URL (optional)"), world.github.apiUrl);
  await keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("Could not connect");
  await tabTo(page, field(page, "Token"));
  await keyboard.press("ControlOrMeta+a");
  await keyboard.insertText(world.github.token);
  await keyboard.press("Enter");
  await expect(page.getByText("Connected as")).toBeVisible();
  await expect(page.getByText("A secret is set.")).toBeVisible();

  await keyboard.type("gb");
  await expect(checklist).toContainText("3 of 4");
  await pick(page, "ControlOrMeta+k", "pause", "Pause the workspace");
  await expect(page.getByText("This workspace is paused.")).toBeVisible();
  await keyboard.press("c");
  await expect(field(page, "Title")).toBeFocused();
  await keyboard.type("Say hello\n");
  const plan = ["completed", "in_progress"].map((status) => ({ content: status, status }));
  await keyboard.insertText(
    script({ plan }, ...commits("hello.txt", "Hello\n"), { say: "Added the greeting." }, PAUSE),
  );
  await keyboard.press("ControlOrMeta+Enter");
  await expect(card(column(page, "Todo"), "SHO-1")).toContainText("paused");
  await expect(checklist).toContainText("4 of 4");
  await expect(page.getByRole("dialog")).toHaveCount(0);

  await enter(button(page, "Resume work"));
  const working = card(column(page, "In progress"), "SHO-1");
  await expect(working.getByRole("img", { name: "1 of 2 steps done" })).toBeVisible();
  await expect(working).toContainText("Writing");
  await world.release("SHO-1");
  const inReview = card(column(page, "Review"), "SHO-1");
  await expect(inReview.getByRole("link", { name: "Pull request #1, open" })).toBeVisible();
  await expect(inReview.getByRole("img", { name: "1 of 1 checks passed" })).toBeVisible();
  await expect(checklist).toHaveCount(0);

  await keyboard.press("j");
  await keyboard.press("Enter");
  await expect(said(page, "Added the greeting.")).toBeVisible();
  await expect(button(page, "Approve")).toBeEnabled();
  await enter(button(page, "Approve"));
  await expect(status(page)).toContainText("Approved");
  await expect(button(page, "Merge")).toBeEnabled();
  await keyboard.press("Shift+M");
  await expect(button(page.getByRole("dialog"), "Merge")).toBeFocused();
  await keyboard.press("Enter");
  await expect(status(page)).toContainText("Merged");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await keyboard.type("gb");
  await expect(card(column(page, "Done"), "SHO-1")).toContainText("Merged");
  expect(world.github.readFile(REPOSITORY, "main", "hello.txt")).toBe("Hello\n");
});
