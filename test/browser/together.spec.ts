import { script } from "../support/agent";
import { expect, test } from "./fixtures";
import { button, card, column, dragOver, field, openTab, said, send, status, transcript } from "./pages";

test("two people see the same card move and the same text stream in, with no reload", async ({ owner, team }) => {
  const teammate = await team.join("Teammate", "member");
  let loads = 0;
  for (const page of [owner, teammate]) page.on("load", () => loads++);

  const body = script({ say: "Reading the code", chunks: 3, delayMs: 20 }, { waitFor: "steering" });
  const key = await team.createIssue({ title: "Stream to everyone", body });
  await expect(card(column(teammate, "Draft"), key)).toBeVisible();
  await dragOver(owner, key, "Todo");
  await owner.mouse.up();

  for (const page of [owner, teammate]) {
    await card(column(page, "In progress"), key).getByRole("link").click();
    await expect(said(page, "Reading the code")).toBeVisible();
  }

  const words = Array.from({ length: 60 }, (_, index) => `word${index}`).join(" ");
  for (const page of [owner, teammate]) {
    await transcript(page).evaluate((element) => {
      window.lengths = new Set();
      new MutationObserver(() => {
        const streaming = [...element.querySelectorAll("p")].find((each) => each.textContent.startsWith("word0"));
        if (streaming) window.lengths.add(streaming.textContent.length);
      }).observe(element, { subtree: true, childList: true, characterData: true });
    });
  }
  await send(teammate, script({ say: words, chunks: 60, delayMs: 25 }));
  for (const page of [owner, teammate]) {
    await expect(said(page, "word0")).toHaveText(words);
    await expect(page.getByRole("article", { name: "Message from Teammate" })).toContainText("Delivered");
    expect(await page.evaluate(() => window.lengths.size), "the text arrived in parts").toBeGreaterThan(1);
  }
  expect(loads).toBe(0);
});

test("a viewer watches everything and is offered no control", async ({ team }) => {
  const viewer = await team.join("Viewer", "viewer");
  const body = script({ mcp: "ask_person", arguments: { question: "Which colour?", options: ["Teal"] } });
  const key = await team.createIssue({ title: "Read only", body, todo: true });

  await expect(card(column(viewer, "Needs you"), key)).toBeVisible();
  await expect(card(viewer, key).getByRole("button")).toHaveCount(0);
  await expect(button(viewer, "New issue")).toHaveCount(0);

  await card(viewer, key).getByRole("link").click();
  await expect(viewer.getByRole("article", { name: "Question" })).toContainText("Which colour?");
  await expect(status(viewer)).toContainText("Waiting for input");
  const controls = viewer.locator(":is(input, textarea, button:not([aria-expanded]), [aria-haspopup]):enabled");
  await expect(controls).toHaveCount(0);
  await openTab(viewer, "Description");
  await expect(viewer.getByRole("region", { name: "Description" })).toBeVisible();
  await expect(controls).toHaveCount(0);

  for (const [path, heading] of [
    ["projects", "Projects"],
    ["projects/ENG", "ENG"],
    ["hosts", "Hosts"],
    ["members", "Members"],
  ]) {
    await viewer.goto(`${team.boardUrl}/settings/${path}`);
    await expect(viewer.getByRole("heading", { level: 1 })).toHaveText(heading);
    await expect(controls).toHaveCount(0);
  }
  await viewer.getByRole("link", { name: "GitHub" }).click();
  await expect(viewer.getByText("Connected as")).toBeVisible();
  await expect(field(viewer, "Token")).toHaveCount(0);
  await team.cancel(key);
});

test("someone editing a description is told when a teammate changes it", async ({ owner, team }) => {
  const teammate = await team.join("Editor", "member");
  const key = await team.createIssue({ title: "Shared draft", body: "First" });
  for (const page of [owner, teammate]) {
    await team.open(page, key);
    await button(page, "Edit description").click();
  }
  await field(owner, "Description").fill("The owner's text");
  await field(teammate, "Description").fill("The teammate's text");
  await button(teammate, "Save").click();
  await expect(owner.getByText("Someone changed the description")).toBeVisible();
  await expect(field(owner, "Description")).toHaveValue("The owner's text");
});
