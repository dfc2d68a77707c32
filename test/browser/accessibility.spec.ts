import { api } from "../../convex/_generated/api";
import { audit } from "./audit";
import { expect, test } from "./fixtures";
import { button, card, field, openTab, transcript } from "./pages";

test("the board and the issue page have no serious violation, and fit a phone", async ({ owner, team, world }) => {
  const key = await world.startIssue(
    [
      {
        plan: [
          { content: "Edit", status: "completed" },
          { content: "Ask", status: "in_progress" },
        ],
      },
      { write: "README.md", content: "# Store\n" },
      { commit: "Rename" },
      { say: "A [link](https://example.invalid), `code` and a list:\n\n- [x] done" },
    ],
    { title: `${"Unbroken".repeat(12)} שלום עולם 🚢`, labels: ["a-rather-long-label-for-a-card"], priority: "urgent" },
  );
  await world.waitForStatus(key, "ready-for-review");
  await world.send(key, { mcp: "ask_person", arguments: { question: "Anything else?", options: ["No"] } });
  await expect(card(owner, key)).toContainText("Waiting for input");
  await audit(owner, "board");

  await owner.getByRole("button", { name: `Status of ${key}:` }).click();
  await expect(owner.getByRole("menu")).toBeVisible();
  await audit(owner, "status menu");
  await owner.keyboard.press("Escape");

  await button(owner, "Find an issue or a command").click();
  await expect(owner.getByRole("option", { name: "New issue" })).toBeVisible();
  await audit(owner, "palette");
  await owner.getByRole("option", { name: "Keyboard shortcuts" }).click();
  await expect(owner.getByRole("switch")).toBeVisible();
  await audit(owner, "shortcuts");
  await button(owner.getByRole("dialog"), "Close").click();

  await button(owner, "New issue").click();
  await button(owner, "Save draft").click();
  await expect(owner.getByRole("alert")).toBeVisible();
  await audit(owner, "new issue");

  await owner.setViewportSize({ width: 1440, height: 1400 });
  await team.open(owner, key);
  await transcript(owner)
    .getByRole("button", { name: /README/ })
    .first()
    .click();
  await field(owner, "Message").fill("/");
  await expect(owner.getByRole("option")).toBeVisible();
  await audit(owner, "conversation");

  await openTab(owner, "Changes");
  await button(owner, "Comment on line 1").click();
  await audit(owner, "changes");

  await openTab(owner, "Description");
  await button(owner, "Edit description").click();
  await audit(owner, "description");

  await openTab(owner, "Timeline");
  await expect(owner.getByText("created the issue.")).toBeVisible();
  await audit(owner, "timeline");
  await team.cancel(key);
});

test("the sign-in pages have no serious violation, and fit a phone", async ({ team, world }) => {
  const stranger = await team.newBrowser();
  await stranger.goto(`${world.url}/sign-in#spent`);
  await expect(field(stranger, "Command")).toBeVisible();
  await audit(stranger, "signed out");
  await stranger.goto(`${world.url}/sign-in#${await team.mutate(api.workspaces.invite, { role: "member" })}`);
  await expect(field(stranger, "Your name")).toBeVisible();
  await audit(stranger, "invitation");
});
