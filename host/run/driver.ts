import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { ContentBlock, SessionUpdate, ToolCallUpdate } from "@agentclientprotocol/sdk/unstable";
import { TIMES } from "../../convex/domain/limits";
import { agentLabel } from "../../convex/domain/names";
import { LoginLoan } from "../agents/login";
import { AgentProcess } from "../agents/process";
import { type Agent, rememberOptions } from "../agents/registry";
import { Session } from "../agents/session";
import { describeInput, UpdateRecorder } from "../agents/updates";
import { writePrivate } from "../json-file";
import { credentialsAmong } from "../sandbox/environment";
import { within } from "../waiting";
import type { Run } from "./context";
import { RunEnd } from "./end";
import { needsPerson } from "./permissions";
import type { Workplace } from "./prepare";
import type { Questions } from "./questions";
import { RunTools } from "./tools";

const CANCEL_MS = 2000;

/** An agent at work on a run: its process, login, tools and session, from start to end. */
export class Driver {
  session!: Session;
  /** Whether the session remembers the earlier conversation. */
  resumed = false;
  /** Whether the agent has said or done anything in the latest turn. */
  responded = false;
  /** The slash commands that the agent offers. */
  commands: string[];
  private readonly recorder: UpdateRecorder;
  private readonly tools: RunTools;
  private process?: AgentProcess;
  private loan?: LoginLoan;
  private turning?: Promise<unknown>;
  private heardAt = 0;
  private sessionReported = false;
  private commandsReported = "";

  constructor(
    private readonly run: Run,
    private readonly agent: Agent,
    private readonly workplace: Workplace,
    private readonly questions: Questions,
  ) {
    this.commands = run.order.commands;
    this.recorder = new UpdateRecorder(run.transcript, run.folders.checkout);
    this.tools = new RunTools(run, workplace.checkout, questions);
  }

  async start(): Promise<void> {
    const { run, agent, tools } = this;
    const { checkout } = run.folders;
    const folder = run.folders.agent(agent.name);
    const launch = agent.launch({ confinement: run.host.confinement.kind, checkout, folder });
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const [name, text] of Object.entries(launch.files ?? {})) writePrivate(join(folder, name), text);
    const { file } = agent.login;
    this.loan = file && new LoginLoan(file, join(folder, file.name), run.host.log);
    run.hide([...(this.loan?.secrets ?? []), ...credentialsAmong(agent.login.env)]);
    await tools.listen();

    const box = this.workplace.box.with({
      read: agent.read,
      write: [folder, tools.folder],
      env: { ...agent.login.env, ...launch.env },
    });
    this.process = new AgentProcess(box, agent.command, () => run.outbox.room());
    this.session = new Session(agent, launch, this.process, {
      update: (update) => this.observe(update),
      permit: (call) => this.permit(call),
      mask: (text) => run.transcript.safe(text, text.length),
    });
    if (!(await within(TIMES.agentStart, run.wait(this.open())))) {
      const remedy = "Check that its command starts an ACP agent and asks nothing on the terminal, then Retry.";
      throw new Error(`${agentLabel(agent.name)} did not open a session within a minute of starting. ${remedy}`);
    }
  }

  private async open(): Promise<true> {
    const { run, session } = this;
    this.resumed = await session.open(
      { cwd: run.folders.checkout, mcpServers: [this.tools.description] },
      this.workplace.hasSession ? run.order.sessionId : undefined,
    );
    if (!this.resumed && this.workplace.checkout.notes.sessionCostUsd)
      this.workplace.checkout.remember({ sessionCostUsd: undefined });
    rememberOptions(run.host.folders, this.agent.name, session.offered);
    await session.configure(run.order.agent);
    return true;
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
    await this.process?.end();
    if (this.turning) this.reportCost();
    this.loan?.end();
    this.tools.close();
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
    const reason = `${agentLabel(this.agent.name)} was silent for ${TIMES.agentSilence / 60_000} minutes.`;
    this.run.end(new RunEnd({ kind: "interrupted", reason }));
  }

  /** Agents give the session's running total, so a run's cost is what that has grown by. */
  private reportCost(): void {
    const { checkout } = this.workplace;
    const [before = 0, total] = [checkout.notes.sessionCostUsd, this.session.costUsd];
    if (total === undefined || total === before) return;
    this.run.report({ type: "usage", usage: { costUsd: total > before ? total - before : total } });
    checkout.remember({ sessionCostUsd: total });
  }
}
