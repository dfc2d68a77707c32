import type { ContentBlock } from "@agentclientprotocol/sdk/unstable";
import { useBaseSettings } from "../git/agent-settings";
import type { Checkout } from "../git/checkout";
import { requireSha } from "../git/git";
import { attachmentBlocks } from "./attachments";
import type { Bench } from "./bench";
import { type Diff, type Review, reviewersTask, VERDICT_MISSING } from "./prompts";
import { runSetup } from "./setup";

/** More would crowd out the reviewer's own reading. */
const PATCH_BYTES = 100_000;
const LISTED_FILES = 300;

/** One turn, and one reminder if that gave no verdict. The clean-up after the run removes the reviewer's whole folder. */
export async function review(bench: Bench, brief: Review): Promise<void> {
  const { run, questions, workplace, driver } = bench;
  try {
    await bench.begin(async () => {
      await runSetup(run, workplace, questions);
      if (run.reviewedPull) await useBaseSettings(workplace.checkout);
    });
    await driver.turn(await run.wait(promptFor(bench, brief)));
    if (driver.desk.submitted) return;
    run.transcript.notice(`Asked the agent: ${VERDICT_MISSING}`);
    await driver.turn([{ type: "text", text: VERDICT_MISSING }]);
  } finally {
    await driver.stop();
  }
}

async function promptFor({ run, driver, workplace: { checkout } }: Bench, brief: Review): Promise<ContentBlock[]> {
  const setting = { base: checkout.remote.base.name, asking: run.host.confinement.kind === "asking" };
  const diff = run.reviewedPull && (await diffOf(checkout, run.reviewedPull.sha));
  const attachments = await attachmentBlocks(
    run,
    brief.attachments,
    driver.session.capabilities.promptCapabilities ?? {},
  );
  return [{ type: "text", text: reviewersTask(run.order, brief, setting, diff) }, ...attachments];
}

/** From the mirror, where the change's own .gitattributes cannot pass a file off as binary. */
async function diffOf({ mirror: { git }, remote }: Checkout, head: string): Promise<Diff> {
  const from = requireSha((await git.attempt(["merge-base", remote.base.sha, head])) ?? remote.base.sha);
  const diff = ["diff-tree", "-r", "--find-renames", "--no-ext-diff", "--no-textconv", "--no-color"];
  const [stat, patch] = await Promise.all([
    git.run([...diff, `--stat=200,160,${LISTED_FILES}`, from, head]),
    git.bytes([...diff, "--patch", from, head], { maxBytes: PATCH_BYTES }),
  ]);
  return { from, stat, patch: patch.length < PATCH_BYTES ? patch.toString() : undefined };
}
