import type { ContentBlock, SessionUpdate, ToolCallUpdate } from "@agentclientprotocol/sdk/unstable";
import { TIMES } from "../../convex/domain/limits";
import { agentLabel } from "../../convex/domain/names";
import type { Agent } from "../agents/registry";
import type { Session } from "../agents/session";
import { describeInput, UpdateRecorder } from "../agents/updates";
import { editLedger, noteSession, readLedger } from "../checkpoint/ledger";
import { within } from "../waiting";
import type { Run } from "./context";
import { RunEnd } from "./end";
import { LiveAgent } from "./live-agent";
import { needsPerson } from "./permissions";
import type { Workplace } from "./prepare";
import type { Questions } from "./questions";
import type { Desk } from "./tools";

const CANCEL_MS = 2000;

/** An agent at work on a run: its turns, and all that it says and asks in them. */
export class Driver {
  readonly desk: Desk;
  /** Whether the agent has said or done anything in the latest turn. */
  responded = false;
  /** The slash commands that the agent offers. */
  commands: string[];
  private readonly recorder: UpdateRecorder;
  private readonly live: LiveAgent;
  private turning?: Promise<unknown>;
  private heardAt = 0;
  private sessionReported = false;
  private commandsReported = "";

  constructor(
    private readonly run: Run,
    agent: Agent,
    private readonly workplace: Workplace,
    private readonly questions: Questions,
  ) {
    this.commands = run.order.commands;
    this.recorder = new UpdateRecorder(run.transcript, run.folders.checkout);
    this.desk = { run, checkout: workplace.checkout, questions, suggestions: 0, submitted: false };
    this.live = workplace.liveAgent ?? new LiveAgent(run.host, agent, run.folders);
  }

  get session(): Session {
    return this.live.session;
  }

  get resumed(): boolean {
    return this.live.resumed;
  }

  async start(): Promise<void> {
    const { run, live, workplace } = this;
    live.workFor({
      desk: this.desk,
      update: (update) => this.observe(update),
      permit: (call) => this.permit(call),
      mask: (text) => run.transcript.safe(text, text.length),
    });
    if (workplace.liveAgent) return;
    const sessionId = workplace.hasSession ? run.order.sessionId : undefined;
    await live.start(workplace.box, { ...run.order, sessionId }, run.signal);
    if (!live.resumed) editLedger(run.folders, { session: undefined });
  }

  /** The prompt has gone to the agent by the time that this returns. It resolves when the turn ends. */
  async turn(prompt: ContentBlock[]): Promise<void> {
    const { run, session } = this;
    this.responded = false;
    // Attached to the turn itself, which may outlast this call: a stopped turn has spent something too.
    const turning = session
      .prompt(prompt)
      .then((usage) => run.report({ type: "usage", usage }))
      .finally(() => {
        this.turning = undefined;
        this.reportCost();
        run.transcript.endTurn();
      });
    this.turning = turning.catch(() => {});
    if (!this.sessionReported) run.report({ type: "session", sessionId: run.transcript.safe(session.id, 500) });
    this.sessionReported = true;
    this.heardAt = Date.now();
    const watchdog = setInterval(() => this.checkSilence(), TIMES.leaseRenewal);
    await run.wait(turning).finally(() => clearInterval(watchdog));
  }

  /** Ends the turn, if there is one, and every process of the run. */
  async stop(): Promise<void> {
    if (this.turning) await within(CANCEL_MS, Promise.all([this.session.cancel(), this.turning]));
    await this.live.end();
    if (this.turning) this.reportCost();
  }

  private observe(update: SessionUpdate): void {
    this.heardAt = Date.now();
    this.responded ||= /^(agent_|tool_call)/.test(update.sessionUpdate);
    this.recorder.record(update);
    if (update.sessionUpdate !== "available_commands_update") return;
    const { transcript } = this.run;
    const commands = update.availableCommands.slice(0, 100).map(({ name, description }) => ({
      name: transcript.safe(name, 80),
      description: transcript.safe(description, 100),
    }));
    this.commands = update.availableCommands.map(({ name }) => name);
    if (JSON.stringify(commands) !== this.commandsReported) this.run.report({ type: "commands", commands });
    this.commandsReported = JSON.stringify(commands);
  }

  private async permit(request: ToolCallUpdate): Promise<boolean> {
    if (this.run.signal.aborted) return false;
    if (this.run.host.confinement.kind !== "asking") return true;
    const call = this.recorder.complete(request);
    if (!needsPerson(call, this.run.folders.checkout)) return true;
    const diffs = call.content?.filter(({ type }) => type === "diff");
    const detail = describeInput(call.rawInput) ?? describeInput(diffs) ?? call.title ?? undefined;
    return this.questions.permit(call.kind === "execute" ? "Run a command" : (call.title ?? "Use a tool"), detail);
  }

  private checkSilence(): void {
    if (this.run.transcript.hasRunningTool || this.questions.permitting) this.heardAt = Date.now();
    if (Date.now() - this.heardAt < TIMES.agentSilence) return;
    const reason = `${agentLabel(this.run.order.agent.name)} was silent for ${TIMES.agentSilence / 60_000} minutes.`;
    this.run.end(new RunEnd({ kind: "interrupted", reason }));
  }

  /** Agents give the session's running total, so a run's cost is what that has grown by. */
  private reportCost(): void {
    const { folders } = this.run;
    const [before = 0, total] = [readLedger(folders)?.session?.costUsd, this.session.costUsd];
    if (total === undefined || total === before) return;
    this.run.report({ type: "usage", usage: { costUsd: total > before ? total - before : total } });
    noteSession(folders, { costUsd: total });
  }
}
