import { choose } from "../../browser/pages";
import { REPOSITORY } from "../../support/world";
import { cardPart, clockOffset, relayToDom, signedInPage, watchFor } from "../browser";
import { now, repeat } from "../clock";
import { startRelay } from "../floors";
import { type Bench, startRig, task } from "../rig";

export async function measure(bench: Bench) {
  const { report, some } = bench;
  const rig = await startRig(bench, { ci: () => true });
  const reviewed = await rig.create({ body: task({ commit: true }), todo: true });
  const moved = await rig.create({});
  const [mover, watcher] = [await signedInPage(bench, rig), await signedInPage(bench, rig)];
  await rig.waitForStatus(reviewed, "ready-for-review");
  await rig.settled(reviewed);
  const floor = await relayToDom(watcher.context(), await startRelay(bench, rig), some(50));
  const [moverOffset, watcherOffset] = [await clockOffset(mover), await clockOffset(watcher)];

  const moves = await repeat(some(30), async (index) => {
    const status = index % 2 ? "Draft" : "Completed";
    await rig.quiet(100);
    const shownAt = await watchFor(watcher, cardPart(moved, status));
    await choose(mover, `Status of ${moved}`, status);
    return (await shownAt()) + watcherOffset - ((await mover.evaluate("probe.released")) + moverOffset);
  });
  report.add("boardSyncMs", moves, { floor, target: 30 });
  await mover.close();

  const { held } = rig.github.holdDeliveries();
  const deliveries = await repeat(some(30), async (index) => {
    await rig.quiet(100);
    const shownAt = await watchFor(watcher, cardPart(reviewed, index % 2 ? "Ready for review" : "Cancelled"));
    await rig.github[index % 2 ? "reopenPullRequest" : "closePullRequest"](REPOSITORY, 1);
    const start = now();
    await rig.github.deliver(held.splice(0).find(({ event }) => event === "pull_request"));
    return (await shownAt()) + watcherOffset - start;
  });
  report.add("webhookToBoardMs", deliveries, { floor, target: 50 });
}
