import { TIMES } from "../../convex/domain/limits";
import { errorMessage } from "../../convex/domain/refusal";
import type { Outcome } from "../../convex/domain/run";
import { resolveAgent } from "../agents/registry";
import { readConfig } from "../config";
import type { Checkout } from "../git/checkout";
import { fingerprint, takeSnapshot } from "../git/snapshot";
import { catchUp, gatherWork } from "./catch-up";
import { ChangeReporter } from "./changes";
import { Checkpoints } from "./checkpoints";
import type { Run } from "./context";
import { Conversation } from "./conversation";
import { Driver } from "./driver";
import { RunEnd, STOPPED } from "./end";
import { Inbox } from "./inbox";
import { installAgent } from "./install";
import { prepareWorkplace } from "./prepare";
import { CARRY_ON } from "./prompts";
import { Publisher } from "./publish";
import { Questions } from "./questions";

/** Carries out a claimed run, and resolves once the backend knows how it ended. It never rejects. */
export async function perform(run: Run): Promise<Outcome> {
  const inbox = new Inbox(run);
  const outcome = await work(run, inbox).then(
    (): Outcome => ({ kind: "completed" }),
    (error: unknown) => outcomeOf(run, error),
  );
  inbox.close();
  run.transcript.close();
  await run.uploadsSettled();
  run.report({ type: "ended", outcome });
  await run.outbox.close();
  return outcome;
}

/** Whatever ended the run counts for more than the errors that its ending caused. */
function outcomeOf(run: Run, error: unknown): Outcome {
  const cause: unknown = run.signal.aborted ? run.signal.reason : error;
  const outcome: Outcome = cause instanceof RunEnd ? cause.outcome : { kind: "failed", reason: errorMessage(cause) };
  return "reason" in outcome ? { ...outcome, reason: run.transcript.safe(outcome.reason, 4000) } : outcome;
}

async function work(run: Run, inbox: Inbox): Promise<void> {
  const config = readConfig(run.host.folders);
  const agent = await resolveAgent(run.host.folders, config, run.order.agent.name);
  const questions = new Questions(run, inbox);
  const workplace = await prepareWorkplace(run, config);

  const { checkout } = workplace;
  const changes = new ChangeReporter(run, checkout);
  const checkpoints = new Checkpoints(run, workplace, inbox);
  const driver = new Driver(run, agent, workplace, questions);
  try {
    await installAgent(run, agent);
    const news = await catchUp(run, workplace, questions);
    await driver.start();
    run.report({ type: "started" });
    const conversation = new Conversation(run, driver, inbox, questions, () => void checkpoints.save());
    await conversation.brief(workplace, news);
    await converse(run, {
      inbox,
      conversation,
      checkout,
      changes,
      publisher: new Publisher(run, workplace, conversation),
    });
  } finally {
    await driver.stop();
    if (!run.leaseLost) await leaveCheckout(run, checkout, changes);
    await checkpoints.close();
  }
}

interface Parts {
  inbox: Inbox;
  conversation: Conversation;
  checkout: Checkout;
  changes: ChangeReporter;
  publisher: Publisher;
}

/** Turns, then publishing, for as long as messages keep coming. */
async function converse(run: Run, { inbox, conversation, checkout, changes, publisher }: Parts): Promise<void> {
  // Retry and Create PR mean to publish what there is, new or not. A host that died may have pushed and told nobody.
  const { order } = run;
  const resumed = order.lease.fence > 1;
  const untold = resumed && !order.described && checkout.remote.branchSha === (await checkout.head());
  let owed = order.publishNow || untold || (!resumed && inbox.waiting.length === 0);
  if (inbox.waiting.length === 0 && !run.order.publishNow) await conversation.request(CARRY_ON);
  let lingerUntil: number;
  do {
    if (!(await conversation.untilQuiet())) return;
    lingerUntil = Date.now() + TIMES.linger;
    await gatherWork(run, checkout);
    let snapshot = await takeSnapshot(checkout);
    if (run.order.publish && (owed || fingerprint(snapshot) !== checkout.notes.rest)) {
      if (!(await publisher.publish(snapshot))) return;
      snapshot = await takeSnapshot(checkout);
    }
    if (fingerprint(snapshot) !== checkout.notes.rest) checkout.remember({ rest: fingerprint(snapshot) });
    await changes.report(snapshot);
    owed = false;
  } while (await inbox.arrival(lingerUntil - Date.now()));
}

/** However the run ended, the board shows what it left. What a person stopped is not published by a later chat. */
async function leaveCheckout(run: Run, checkout: Checkout, changes: ChangeReporter): Promise<void> {
  try {
    const snapshot = await takeSnapshot(checkout);
    if (run.signal.reason === STOPPED) checkout.remember({ rest: fingerprint(snapshot) });
    await changes.report(snapshot);
  } catch (error) {
    run.transcript.notice(`Could not read the checkout's changes: ${errorMessage(error)}`, "error");
  }
}
