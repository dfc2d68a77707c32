import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { execa } from "execa";
import type { Confinement } from "./confinement";
import { endMarkedProcesses, killQuietly, MARK_VARIABLE } from "./processes";
import { rulesOf, type Walls } from "./walls";

export interface Reach extends Partial<Walls> {
  env?: Record<string, string>;
}

/** Where a run's programs start: in one folder, with only these variables, and inside these walls if a sandbox works. */
export class Box {
  private wrapper?: string[];

  /** `mark` is unique to the run. */
  constructor(
    readonly confinement: Confinement,
    readonly cwd: string,
    private readonly mark: string,
    private readonly reach: Required<Reach> = { read: [], write: [], hide: [], env: {} },
  ) {}

  /** A box that reaches further. */
  with(...more: Reach[]): Box {
    const all = [this.reach, ...more];
    return new Box(this.confinement, this.cwd, this.mark, {
      read: all.flatMap(({ read = [] }) => read),
      write: all.flatMap(({ write = [] }) => write),
      hide: all.flatMap(({ hide = [] }) => hide),
      env: Object.assign({}, ...all.map(({ env }) => env)),
    });
  }

  /** The same box, for processes that are ended without the others. */
  apart(name: string): Box {
    return new Box(this.confinement, this.cwd, `${this.mark}${name}/`, this.reach);
  }

  /** The command and the options that run it in the box, in a session of its own and so with no terminal. */
  prepare(command: string[]) {
    this.wrapper ??= this.confinement.kind === "sandbox" ? this.confinement.wrapper(rulesOf(this.reach), this.cwd) : [];
    const [file = "", ...args] = [...this.wrapper, ...command];
    const env: Record<string, string> = { ...this.reach.env, [MARK_VARIABLE]: this.mark };
    return { file, args, options: { cwd: this.cwd, env, detached: true } };
  }

  /** For changing what the agent can write: in the box, a link that it planted leads nowhere. */
  async shell(script: string, ...words: string[]): Promise<void> {
    const { file, args, options } = this.prepare(["/bin/sh", "-c", script, "sh", ...words]);
    await execa(file, args, { ...options, extendEnv: false });
  }

  spawn(command: string[]): ChildProcessWithoutNullStreams {
    const { file, args, options } = this.prepare(command);
    return spawn(file, args, options);
  }

  /** Ends the child and everything that it started. */
  async kill(child: ChildProcessWithoutNullStreams): Promise<void> {
    const running = child.pid !== undefined && child.exitCode === null && child.signalCode === null;
    const exited = running ? new Promise((resolve) => child.once("exit", resolve)) : undefined;
    // A process namespace has ended with the child, and looking through every process is costly.
    const namespaced = this.confinement.kind === "sandbox" && process.platform === "linux";
    if (running || !namespaced) await endMarkedProcesses(this.mark);
    if (running && child.pid) killQuietly(-child.pid);
    await exited;
  }
}
