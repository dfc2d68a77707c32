import type { ContentBlock } from "@agentclientprotocol/sdk/unstable";
import { api } from "../../convex/_generated/api";
import { TIMES } from "../../convex/domain/limits";
import { Turns, within } from "../waiting";
import { attachmentBlocks } from "./attachments";
import type { Run } from "./context";
import type { Driver } from "./driver";
import { RunEnd } from "./end";
import type { Inbox, Message } from "./inbox";
import { CARRY_ON, MAYBE_UNHEARD, recap, workingRules } from "./prompts";
import type { Questions } from "./questions";

const STEER_RETRY_MS = 250;
const STEER_REPLY_MS = 5000;

const text = (words: string): ContentBlock => ({ type: "text", text: words });

/** An agent acts on a slash command only when it is a prompt by itself. */
const isCommand = (message: Message): boolean => message.kind === "follow-up" && /^\/[\w:-]+(\s|$)/.test(message.text);

/** The turns of a run, and the messages that reach the agent during them. */
export class Conversation {
  /** What the agent must hear first, ahead of the next prompt that is not a slash command. */
  private before: ContentBlock[] = [];
  private after: ContentBlock[] = [];

  constructor(
    private readonly run: Run,
    private readonly driver: Driver,
    private readonly inbox: Inbox,
    private readonly questions: Questions,
    private readonly afterTurn: () => void,
  ) {}

  /** `news` is what has happened to the checkout since the agent last saw it. */
  async brief(base: string, news: string[]): Promise<void> {
    const { run, driver } = this;
    this.before = news.map(text);
    if (driver.resumed) {
      const unheard = run.order.unheard.filter((message) => !isCommand(message));
      if (unheard.length > 0) this.before.push(text(MAYBE_UNHEARD), ...(await this.promptFor(unheard)));
      return;
    }
    this.after = [text(workingRules(run.order, base, { asking: run.host.confinement.kind === "asking" }))];
    if (!run.order.continued) return;
    run.transcript.notice(
      "The earlier session cannot be resumed, so this is a fresh one, briefed with the issue and the conversation.",
    );
    const earlier = await run.wait(run.host.backend.client.query(api.runs.recap, run.order.lease));
    this.before.unshift(text(recap(earlier, base)), ...(await this.blocksFor(earlier.attachments)));
  }

  /** Takes turns until the agent has had every message. Resolves to false if it is left waiting for an answer. */
  async untilQuiet(): Promise<boolean> {
    while (this.inbox.waiting.length > 0 || (this.questions.unanswered && (await this.inbox.arrival(TIMES.answer)))) {
      const [first] = this.inbox.waiting;
      if (first && isCommand(first) && this.after.length === 0) await this.turn(await this.promptFor([first]), [first]);
      else {
        const messages = first && isCommand(first) ? [] : this.plainMessages();
        await this.briefedTurn(messages.length > 0 ? await this.promptFor(messages) : [text(CARRY_ON)], messages);
      }
    }
    return !this.questions.unanswered;
  }

  /** A turn that Slipway asks for, shown in the transcript. */
  async request(words: string): Promise<void> {
    this.run.transcript.notice(`Asked the agent: ${words}`);
    await this.briefedTurn([text(words)], []);
  }

  private briefedTurn(prompt: ContentBlock[], messages: Message[]): Promise<void> {
    return this.turn([...this.before.splice(0), ...prompt, ...this.after.splice(0)], messages);
  }

  private plainMessages(): Message[] {
    const { waiting } = this.inbox;
    const command = waiting.findIndex(isCommand);
    return command < 0 ? waiting : waiting.slice(0, command);
  }

  private blocksFor(attachments: Message["attachments"]): Promise<ContentBlock[]> {
    return attachmentBlocks(this.run, attachments, this.driver.session.capabilities.promptCapabilities);
  }

  private async promptFor(messages: Message[]): Promise<ContentBlock[]> {
    const words = messages.map((message) => {
      const fromTeammate = message.kind === "follow-up" && message.author !== this.run.order.author.name;
      return fromTeammate && !isCommand(message) ? `From ${message.author}:\n${message.text}` : message.text;
    });
    const said = words.join("\n\n");
    return [
      ...(said ? [text(said)] : []),
      ...(await this.blocksFor(messages.flatMap(({ attachments }) => attachments))),
    ];
  }

  private async turn(prompt: ContentBlock[], messages: Message[]): Promise<void> {
    const { driver, inbox } = this;
    this.run.signal.throwIfAborted();
    const turning = driver.turn(prompt);
    inbox.markDelivered(messages);
    try {
      await (driver.session.canSteer ? this.steerDuring(turning) : turning);
    } catch (error) {
      // An agent that reports a failure has still ended its turn in good order.
      if (error instanceof RunEnd && ["limited", "failed"].includes(error.outcome.kind)) inbox.markHeard();
      throw error;
    }
    inbox.markHeard();
    this.afterTurn();
  }

  /** A message that the turn does not take stays in the inbox for the next one. */
  private async steerDuring(turning: Promise<void>): Promise<void> {
    const { driver, inbox, questions } = this;
    let over = false;
    const attempts = new Turns();
    const steer = async (): Promise<void> => {
      const arrived = this.plainMessages();
      if (over || arrived.length === 0 || questions.listening) return;
      const blocks = await this.promptFor(arrived);
      if (!over && (await inbox.offer(arrived, () => driver.session.steer(blocks)))) this.run.transcript.endMessage();
    };
    const attempt = (): void => void attempts.take(steer).catch(() => {});
    const stopListening = inbox.onArrival(attempt);
    // An agent that is still starting its turn says that it is idle.
    const retry = setInterval(attempt, STEER_RETRY_MS);
    try {
      await turning;
    } finally {
      over = true;
      stopListening();
      clearInterval(retry);
      await within(
        STEER_REPLY_MS,
        attempts.take(async () => {}),
      );
    }
  }
}
