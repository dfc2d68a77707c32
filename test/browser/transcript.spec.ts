import { readFileSync } from "node:fs";
import { script } from "../support/agent";
import { expect, test } from "./fixtures";
import { button, field, said, send, status, transcript } from "./pages";

test("thinking, plans, edits and terminal output each have their form", async ({ owner, team }) => {
  const body = script(
    { think: "A private thought" },
    {
      plan: [
        { content: "Write it", status: "completed" },
        { content: "Test it", status: "pending" },
      ],
    },
    { write: "notes.md", content: "first line\n" },
    { run: String.raw`printf '1%%\r100%%\n\033[32mpassed\033[0m\n'` },
    { run: "seq 1 60000" },
    { say: "| Case | Result |\n|---|---|\n| cents | `ok` |" },
    { waitFor: "cancel" },
  );
  const key = await team.createIssue({ title: "Every entry", body, todo: true });
  await team.open(owner, key);
  await expect(owner.getByRole("cell", { name: "cents" })).toBeVisible();
  await expect(owner.getByRole("list", { name: "Plan" }).getByRole("img", { name: "Done" })).toHaveCount(1);

  await expect(said(owner, "A private thought")).toHaveCount(0);
  await button(owner, "Thinking").click();
  await expect(said(owner, "A private thought")).toBeVisible();

  await transcript(owner)
    .getByRole("button", { name: /notes\.md/ })
    .click();
  await expect(owner.getByRole("region", { name: /^Edit to/ })).toContainText("first line");

  await transcript(owner)
    .getByRole("button", { name: /printf/ })
    .click();
  const output = owner.getByRole("region", { name: "Output" });
  await expect(output).toHaveText("100% passed");
  await expect(output.getByText("passed")).toHaveCSS("color", "rgb(23, 112, 62)");

  await transcript(owner).getByRole("button", { name: /seq 1/ }).click();
  const [download] = await Promise.all([
    owner.waitForEvent("download"),
    button(owner, "Download the whole output").click(),
  ]);
  expect(readFileSync(await download.path(), "utf8")).toContain("\n30000\n");
  await team.cancel(key);
});

test("a question is answered by an option or in one's own words", async ({ owner, team }) => {
  const ask = (question) => ({ mcp: "ask_person", arguments: { question, options: ["Postgres", "SQLite"] } });
  const key = await team.createIssue({
    title: "Ask",
    body: script(ask("Which store?"), ask("And for tests?")),
    todo: true,
  });
  await team.open(owner, key);
  await expect(status(owner)).toContainText("The agent asked a question.");
  await button(owner, "Postgres").click();
  const questions = owner.getByRole("article", { name: "Question" });
  await expect(questions.first()).toContainText("Owner answered: Postgres");
  await field(questions.nth(1), "Your answer").fill("In memory");
  await owner.keyboard.press("Enter");
  await expect(questions.nth(1)).toContainText("Owner answered: In memory");
});

test("the composer keeps its draft through a reload, and completes the agent's commands", async ({ owner, team }) => {
  const key = await team.createIssue({ title: "Compose", body: script({ say: "Ready" }), todo: true });
  await team.open(owner, key);
  await expect(said(owner, "Ready")).toBeVisible();
  await field(owner, "Message").pressSequentially("/rev");
  await expect(owner.getByRole("option")).toContainText("Review the changes");
  await owner.keyboard.press("Enter");
  await owner.keyboard.type("naming");
  await owner.keyboard.press("Shift+Enter");
  await owner.keyboard.type("and tests");
  await owner.reload();
  await expect(field(owner, "Message")).toHaveValue("/review naming\nand tests");
});

test("a long transcript opens at its end, pages backwards, and follows only while the reader is there", async ({
  owner,
  team,
  world,
}) => {
  const steps = Array.from({ length: 150 }, (_, index) => [{ say: `Step ${index}.` }, { think: "Next" }]).flat();
  const key = await team.createIssue({ title: "Long", body: "Begin here", todo: true });
  await team.open(owner, key);
  await send(owner, script(...steps));
  await expect(said(owner, "Step 149.")).toBeInViewport();

  await owner.reload();
  await expect(said(owner, "Step 149.")).toBeInViewport();
  expect(await said(owner, "Step").count()).toBeLessThan(30);
  await transcript(owner).hover();
  const brief = owner.getByRole("article").getByRole("heading", { name: "Long" });
  await expect(async () => {
    await owner.mouse.wheel(0, -4000);
    await expect(brief).toBeInViewport({ timeout: 100 });
  }).toPass({ intervals: [0] });

  const height = () => transcript(owner).evaluate(({ scrollHeight }) => scrollHeight);
  const before = await height();
  await world.send(key, { say: "The latest news" });
  await expect.poll(height).toBeGreaterThan(before);
  await expect(brief).toBeInViewport();
  await button(owner, "Jump to latest").click();
  await expect(said(owner, "The latest news")).toBeInViewport();
});
