import { existsSync } from "node:fs";
import { join } from "node:path";
import { TIMES } from "../../convex/domain/limits";
import { errorMessage } from "../../convex/domain/refusal";
import type { Outcome } from "../../convex/domain/run";
import { resolveAgent } from "../agents/registry";
import { readConfig } from "../config";
import type { Checkout } from "../git/checkout";
import { returnToBranch, takeInRemote } from "../git/integrate";
import { fingerprint, takeSnapshot } from "../git/snapshot";
import { ChangeReporter } from "./changes";
import type { Run } from "./context";
import { Conversation } from "./conversation";
import { Driver } from "./driver";
import { LEASE_LOST, RunEnd, STOPPED } from "./end";
import { Inbox } from "./inbox";
import { installAgent, prepareWorkplace, type Workplace } from "./prepare";
import { CARRY_ON, conflictRequest, newBranchNote, OTHERS_PUSHED } from "./prompts";
import { Publisher } from "./publish";
import { Questions } from "./questions";
import { needsSetup, runSetup } from "./setup";

/** Carries out a claimed run, and resolves once the backend knows how it ended. It never rejects. */
export async function perform(run: Run): Promise<Outcome> {
  const inbox = new Inbox(run);
  const outcome = await work(run, inbox).then(
    (): Outcome => ({ kind: "completed" }),
    (error: unknown): Outcome => {
      const { outcome } = [run.signal.reason, error].find((cause) => cause instanceof RunEnd) ?? {};
      const ended: Outcome = outcome ?? { kind: "failed", reason: errorMessage(error) };
      return "reason" in ended ? { ...ended, reason: run.transcript.safe(ended.reason, 4000) } : ended;
    },
  );
  inbox.close();
  run.transcript.close();
  await run.uploadsSettled();
  run.report({ type: "ended", outcome });
  await run.outbox.close();
  return outcome;
}

async function work(run: Run, inbox: Inbox): Promise<void> {
  const config = readConfig(run.host.folders);
  const agent = await resolveAgent(run.host.folders, config, run.order.agent.name);
  const questions = new Questions(run, inbox);
  const workplace = await prepareWorkplace(run, config);
  await installAgent(run, agent);
  const news = await bringUpToDate(run, workplace, questions);

  const { checkout } = workplace;
  const changes = new ChangeReporter(run, checkout);
  const driver = new Driver(run, agent, workplace, questions);
  try {
    await driver.start();
    run.report({ type: "started" });
    const conversation = new Conversation(run, driver, inbox, questions);
    await conversation.brief(checkout.remote.base.name, news);
    await converse(run, {
      inbox,
      conversation,
      checkout,
      changes,
      publisher: new Publisher(run, workplace, conversation),
    });
  } finally {
    await driver.stop();
    if (run.signal.reason !== LEASE_LOST) await leaveCheckout(run, checkout, changes);
  }
}

/** Takes in other people's commits and runs the set-up script. Resolves to what the agent needs to be told. */
async function bringUpToDate(run: Run, workplace: Workplace, questions: Questions): Promise<string[]> {
  const { checkout } = workplace;
  const { remote, notes } = checkout;
  const news = checkout.movedOn ? [newBranchNote(notes.branch, remote.base.name)] : [];
  if (!run.order.continued && existsSync(join(run.folders.checkout, ".gitmodules"))) {
    run.transcript.notice(
      "This repository has submodules, which are not checked out. The set-up script can fetch public ones.",
    );
  }
  const pushedTo = remote.branchSha !== undefined && remote.branchSha !== notes.seen && !checkout.unfinishedOperation();
  if (!pushedTo && !needsSetup(run, workplace)) return news;

  // Neither of these is a change by the agent, so neither must lead to publishing.
  const atRest = fingerprint(await takeSnapshot(checkout)) === notes.rest;
  try {
    if (pushedTo) {
      await returnToBranch(checkout);
      const conflict = await takeInRemote(checkout);
      news.push(conflict ? conflictRequest(conflict, notes.branch) : OTHERS_PUSHED);
    }
    if (needsSetup(run, workplace)) await runSetup(run, workplace, questions);
  } finally {
    if (atRest) checkout.remember({ rest: fingerprint(await takeSnapshot(checkout)) });
  }
  return news;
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
  // A run with no message is a Retry, a resumption or Create PR, and each of those means to publish what there is.
  let owed = inbox.waiting.length === 0 || run.order.publishNow;
  if (inbox.waiting.length === 0 && !run.order.publishNow) await conversation.request(CARRY_ON);
  for (let quietAt = 0; quietAt === 0 || (await inbox.arrival(quietAt + TIMES.linger - Date.now())); owed = false) {
    if (!(await conversation.untilQuiet())) return;
    quietAt = Date.now();
    let snapshot = await takeSnapshot(checkout);
    if (run.order.publish && (owed || fingerprint(snapshot) !== checkout.notes.rest)) {
      if (!(await publisher.publish(snapshot))) return;
      snapshot = await takeSnapshot(checkout);
    }
    if (fingerprint(snapshot) !== checkout.notes.rest) checkout.remember({ rest: fingerprint(snapshot) });
    await changes.report(snapshot);
  }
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
