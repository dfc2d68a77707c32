import { once } from "node:events";
import { finished } from "node:stream/promises";
import { TIMES } from "../../convex/domain/limits";
import { shortHash } from "../folders";
import type { Box } from "../sandbox/box";
import { unlessAborted, within } from "../waiting";
import type { Run } from "./context";
import type { Workplace } from "./prepare";
import type { Questions } from "./questions";

/** Whether the project has a set-up script that has not yet succeeded on this branch. */
export function needsSetup({ order }: Run, { checkout }: Workplace): boolean {
  const script = order.project.setupScript;
  return script !== undefined && checkout.notes.setUp !== shortHash(script);
}

export async function runSetup(run: Run, workplace: Workplace, questions: Questions): Promise<void> {
  if (!needsSetup(run, workplace)) return;
  const { checkout, box } = workplace;
  const script = run.order.project.setupScript ?? "";
  if (box.confinement.kind === "asking" && !(await questions.permit("Run the project's set-up script", script))) {
    run.signal.throwIfAborted();
    throw new Error(
      "The set-up script was not allowed to run. Change it in the project's settings, or Retry and allow it.",
    );
  }
  const tool = run.transcript.tool({ title: "Run the set-up script", kind: "setup", input: script });
  await runScript(box, script, run.signal, (text) => {
    tool.append(text);
    return run.outbox.room();
  }).catch((error: unknown) => {
    tool.finish("failed");
    throw error;
  });
  tool.finish("completed");
  checkout.remember({ setUp: shortHash(script) });
}

/** The script stops at the first command that fails, and nothing that it starts outlives it. */
export async function runScript(
  around: Box,
  script: string,
  signal: AbortSignal,
  take: (output: string) => Promise<void> | void,
): Promise<void> {
  const box = around.apart("set-up");
  const child = box.spawn(["bash", "-eo", "pipefail", "-c", `exec 2>&1 </dev/null; ${script}`]);
  const copy = async (from: typeof child.stdout): Promise<void> => {
    for await (const text of from.setEncoding("utf8")) await take(text);
    await finished(from);
  };
  const copied = Promise.allSettled([copy(child.stdout), copy(child.stderr)]);
  const exit = await within(TIMES.setupScript, unlessAborted(once(child, "exit"), signal)).finally(() =>
    box.kill(child),
  );
  await within(1000, copied);
  if (exit?.[0] === 0) return;
  const how = exit
    ? `failed with ${exit[1] ?? `exit code ${exit[0]}`}`
    : `ran past its limit of ${TIMES.setupScript / 60_000} minutes`;
  throw new Error(
    `The set-up script ${how}. Its output is in the transcript. Mend it in the project's settings, then Retry.`,
  );
}
