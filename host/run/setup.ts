import { once } from "node:events";
import { finished } from "node:stream/promises";
import { TIMES } from "../../convex/domain/limits";
import { shortHash } from "../folders";
import type { Box } from "../sandbox/box";
import { within } from "../waiting";
import type { Run } from "./context";
import type { Workplace } from "./prepare";
import type { Questions } from "./questions";

/** Whether the project has a set-up script that has not yet succeeded on this branch. */
export function needsSetup({ order }: Run, { checkout }: Workplace): boolean {
  const script = order.project.setupScript;
  return script !== undefined && checkout.notes.setUp !== shortHash(script);
}

export async function runSetup(run: Run, { checkout, box }: Workplace, questions: Questions): Promise<void> {
  const script = run.order.project.setupScript ?? "";
  if (box.confinement.kind === "asking" && !(await questions.permit("Run the project's set-up script", script))) {
    run.signal.throwIfAborted();
    throw new Error(
      "The set-up script was not allowed to run. Change it in the project's settings, or Retry and allow it.",
    );
  }
  await runScript(run, box, script);
  checkout.remember({ setUp: shortHash(script) });
}

/** The script stops at the first command that fails, and nothing that it starts outlives it. */
async function runScript(run: Run, box: Box, script: string): Promise<void> {
  const tool = run.transcript.tool({ title: "Run the set-up script", kind: "setup", input: script });
  const child = box.spawn(["bash", "-eo", "pipefail", "-c", `exec 2>&1 </dev/null; ${script}`]);
  const copy = async (from: typeof child.stdout): Promise<void> => {
    for await (const text of from.setEncoding("utf8")) {
      tool.append(text);
      await run.outbox.room();
    }
    await finished(from);
  };
  const copied = Promise.allSettled([copy(child.stdout), copy(child.stderr)]);
  const exit = await within(TIMES.setupScript, run.wait(once(child, "exit"))).finally(() => box.kill(child));
  await within(1000, copied);
  tool.finish(exit?.[0] === 0 ? "completed" : "failed");
  if (exit?.[0] === 0) return;
  const how = exit
    ? `failed with ${exit[1] ?? `exit code ${exit[0]}`}`
    : `ran past its limit of ${TIMES.setupScript / 60_000} minutes`;
  throw new Error(
    `The set-up script ${how}. Its output is in the transcript. Mend it in the project's settings, then Retry.`,
  );
}
