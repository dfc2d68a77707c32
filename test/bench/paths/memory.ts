import { setTimeout as delay } from "node:timers/promises";
import { residentMb } from "../processes";
import { type Bench, startRig, startStayingRun } from "../rig";

const AT_ONCE = 4;

/** V8 hands memory back only after it has been idle for some seconds. */
const REST_MS = 20_000;

/** With no spares, so that the figures hold no agent. */
export async function measure(bench: Bench) {
  const { report, some } = bench;
  const rig = await startRig(bench, { spares: false });
  let done = 0;
  async function work(goal: number) {
    while (done < goal) {
      done++;
      const { issue, viewer } = await startStayingRun(rig);
      viewer.stop();
      await rig.move(issue, "completed");
    }
  }
  for (const issues of [100, 500]) {
    await Promise.all(Array.from({ length: AT_ONCE }, () => work(some(issues))));
    await rig.quiet();
    await delay(some(REST_MS));
    report.add(`idleRssAfter${issues}Mb`, residentMb(rig.serverPid()), { target: 200 });
  }
}
