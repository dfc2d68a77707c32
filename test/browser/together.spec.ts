import { script } from "../support/agent";
import { PAUSE } from "../support/world";
import { audit } from "./audit";
import { CONTROLS } from "./controls";
import { expect, test } from "./fixtures";
import { button, card, choose, column, details, dragOver, field, openTab, region, said, send, status } from "./pages";

/** Puts a page's connection to the backend in the test's hands. It takes effect when the page next loads. */
async function wireOf(page) {
  let [socket, mended, mend] = [];
  // A new connection is kept waiting and not refused, so that the client never backs off for long.
  await page.routeWebSocket(/\/sync$/, async (route) => {
    await mended;
    route.connectToServer();
    socket = route;
  });
  return {
    cut() {
      mended = new Promise((resolve) => (mend = resolve));
      return socket.close();
    },
    mend: () => mend(),
  };
}

test("two people watch and steer one agent, and one who loses the connection misses nothing", async ({
  owner,
  team,
  world,
}) => {
  const teammate = await team.join("Teammate", "member");
  const wire = await wireOf(teammate);
  await teammate.reload();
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

  const part = (text) => ({
    update: { sessionUpdate: "agent_message_chunk", messageId: "halves", content: { type: "text", text } },
  });
  await send(teammate, script(part("The first half"), PAUSE, part(" and the second")));
  for (const page of [owner, teammate]) {
    await expect(said(page, "The first half")).toBeVisible();
    await expect(page.getByRole("article", { name: "Message from Teammate" })).toContainText("Delivered");
  }

  await wire.cut();
  await expect(teammate.getByText(/offline/i)).toBeVisible();
  await field(teammate, "Message").fill("Written with no connection");
  await teammate.keyboard.press("Enter");
  await choose(teammate, "Priority", "Urgent");
  await expect(button(teammate, "Priority: Urgent")).toBeVisible();
  await world.release(key);
  await expect(said(owner, "The first half")).toHaveText("The first half and the second");
  await expect(said(teammate, "The first half")).toHaveText("The first half");
  await expect(field(teammate, "Message")).toHaveValue("Written with no connection");

  wire.mend();
  for (const page of [owner, teammate]) {
    await expect(said(page, "The first half")).toHaveText("The first half and the second");
    await expect(page.getByRole("article").filter({ hasText: "Written with no connection" })).toContainText(
      "Delivered",
    );
    await expect(button(page, "Priority: Urgent")).toBeVisible();
  }
  await expect(field(teammate, "Message")).toHaveValue("");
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
  const controls = viewer.getByRole("main").locator(CONTROLS);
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

test("two people editing one draft never overwrite each other unseen", async ({ owner, team, world }) => {
  const teammate = await team.join("Editor", "member");
  const wire = await wireOf(teammate);
  const text = (first, last) => `${first}\n\nKept\n\n${last}`;
  const key = await team.createIssue({ title: "Shared draft", body: text("First", "Last") });
  for (const page of [owner, teammate]) await team.open(page, key);

  await field(owner, "Title").fill("The owner's title");
  await field(teammate, "Title").fill("The editor's title");
  await teammate.keyboard.press("Enter");
  await expect(owner.getByRole("alert")).toContainText("changed the title to “The editor's title”");
  await owner.keyboard.press("Enter");
  await owner.reload();
  await expect(field(owner, "Title")).toHaveValue("The owner's title");
  expect((await world.view(key)).title).toBe("The editor's title");
  await button(owner, "Replace theirs").click();
  await expect(field(teammate, "Title")).toHaveValue("The owner's title");

  // With no connection the editor cannot know of the owner's changes, so it is the backend that must refuse.
  for (const page of [owner, teammate]) await button(page, "Edit description").click();
  await wire.cut();
  await field(owner, "Description").fill(text("The owner's start", "Last"));
  await button(owner, "Save").click();
  await expect(button(owner, "Edit description")).toBeVisible();
  await field(teammate, "Description").fill(text("First", "The editor's end"));
  await button(teammate, "Save").click();
  wire.mend();
  await expect(region(teammate, "Their changes")).toContainText("The owner's start");
  await expect(button(teammate, "Save")).toBeDisabled();
  expect((await world.view(key)).body).toBe(text("The owner's start", "Last"));
  await audit(teammate, "conflict");
  await button(teammate, "Combine both").click();
  await button(teammate, "Save").click();
  await expect(region(owner, "Description").getByRole("paragraph")).toHaveText([
    "The owner's start",
    "Kept",
    "The editor's end",
  ]);

  await wire.cut();
  const tooLong = "x".repeat(41);
  await field(teammate, "Add a label").fill(tooLong);
  await teammate.keyboard.press("Enter");
  await expect(button(teammate, `Remove ${tooLong}`)).toBeVisible();
  wire.mend();
  await expect(details(teammate).getByRole("alert")).toContainText("40");
  await expect(button(teammate, `Remove ${tooLong}`)).toHaveCount(0);
});
