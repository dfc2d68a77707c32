import { expect, it } from "vitest";
import { api } from "../../convex/_generated/api";
import { team } from "./fixture";

it("lists the runs that hosts are working on, and says who may answer their permission requests", async () => {
  const { owner, working, join } = await team();
  const teammate = await join("member");
  const [first, second] = [await working(), await working()];
  await owner.create();
  const seenBy = async (person) => (await person.ask(api.live.runs)).runs.map((run) => [run.issue.key, run.mayPermit]);
  expect(await seenBy(owner)).toEqual([
    [first.issue, true],
    [second.issue, true],
  ]);
  await first.run.end();
  expect(await seenBy(teammate)).toEqual([[second.issue, false]]);
});

it("pages a transcript forwards from any entry, with no gap and no repeat", async () => {
  const { owner, working } = await team();
  const { run } = await working();
  const texts = Array.from({ length: 130 }, (_, index) => `${index}`);
  for (const text of texts) await run.report({ type: "entry", key: text, entry: { type: "text", text } });
  const pages = [];
  for (let from = 2; from !== undefined; from = pages.at(-1).next)
    pages.push(await owner.ask(api.conversation.later, { transcriptId: run.transcriptId, from }));
  expect(pages).toHaveLength(3);
  expect(pages.flatMap(({ rows }) => rows.map(({ entry }) => entry.text))).toEqual(texts);
});
