import { setTimeout as delay } from "node:timers/promises";
import { api } from "../../../convex/_generated/api";
import { issuePath } from "../../../convex/domain/names";
import { transcript } from "../../browser/pages";
import { until } from "../../support/machine";
import { LISTENING, openTab, openTimes, signedInPage } from "../browser";
import { repeat } from "../clock";
import { startRelay } from "../floors";
import { connectMcp } from "../mcp";
import { type Bench, type Rig, startRig, task } from "../rig";

const EVENT_BYTES = 500;

/** An agent writes it, so it is stored just as any other is. */
async function writeTranscript(rig: Rig, events: number) {
  const issue = await rig.create({ body: task({ events: { count: events, bytes: EVENT_BYTES } }), todo: true });
  const ended = async () => {
    await delay(1000);
    return ["completed", "failed"].includes((await rig.view(issue)).runStatus);
  };
  await until(ended, rig.serverLog, 30 * 60_000);
  const { transcriptId, reason } = await rig.view(issue);
  const { cursor } = await rig.owner.query(api.conversation.latest, { transcriptId });
  if (cursor < events) throw new Error(`The transcript has only ${cursor} rows. ${reason}`);
  return issue;
}

export async function measure(bench: Bench) {
  const { report, scale, some } = bench;
  const rig = await startRig(bench);
  const issue = await writeTranscript(rig, 100_000 * scale);
  const url = rig.url + issuePath(rig.slug, issue);
  const board = await signedInPage(bench, rig);
  const context = board.context();
  await board.goto("about:blank");
  await rig.quiet();

  const end = { selector: "p", text: "done-" };
  const relay = await startRelay(bench, rig);
  const floor = await openTimes(some(7), context, relay.url, LISTENING);
  report.add("bigTranscriptOpenMs", await openTimes(some(7), context, url, end), { floor, target: 300 });

  const { page } = await openTab(context, url, end);
  const session = await context.newCDPSession(page);
  const lastCall = async () => Number([...(await transcript(page).innerText()).matchAll(/Search (\d+)/g)].at(-1)[1]);
  const from = await lastCall();
  await transcript(page).hover();
  const heap = await repeat(some(200), async () => {
    await page.mouse.wheel(0, -5000);
    await page.evaluate("new Promise(requestAnimationFrame)");
    return (await session.send("Runtime.getHeapUsage")).usedSize / 2 ** 20;
  });
  report.add("bigTranscriptHeapMb", heap, { rank: 100, target: 150 });
  report.add("bigTranscriptEventsScrolled", from - (await lastCall()));

  const mcp = await connectMcp(bench, rig);
  await repeat(some(20), (n) => mcp.call("get_transcript", { issue, before: 100 + 4000 * scale * n }));
  report.add("bigTranscriptMcpMs", mcp.times.get("get_transcript"), { floor: await repeat(some(20), relay.trip) });
}
