import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { Writable } from "node:stream";
import { ndJsonStream, type Stream } from "@agentclientprotocol/sdk/unstable";
import type { Box } from "../sandbox/box";
import { within } from "../waiting";

const FLOOD = { windowMs: 60_000, bytes: 200 * 1024 * 1024, lines: 500_000 };
const STDERR_CHARACTERS = 2000;
const GRACE_MS = 1000;

export class Flood extends Error {}

/** An agent's process, and the ACP messages on its pipes. */
export class AgentProcess {
  readonly stream: Stream;
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly exited: Promise<string>;
  private stderr = "";
  private window = { since: Date.now(), bytes: 0, lines: 0 };

  /** Output is read only when `room` resolves, so an agent cannot outrun whatever records it. */
  constructor(
    private readonly box: Box,
    command: string[],
    room: () => Promise<void>,
  ) {
    const child = box.spawn(command);
    this.child = child;
    this.exited = new Promise((resolve) => {
      child.once("exit", (code, signal) => resolve(signal ? `was killed by ${signal}` : `exited with code ${code}`));
      child.on("error", (error) => resolve(`could not be started (${error.message})`));
    });
    // Something that the agent started may hold the pipe open long after the agent has gone.
    void this.exited.then(() => setTimeout(() => child.stdout.destroy(), GRACE_MS).unref());
    child.stdin.on("error", () => {});
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.stderr = (this.stderr + text).slice(-8 * STDERR_CHARACTERS);
    });

    const chunks: AsyncIterator<Buffer> = child.stdout[Symbol.asyncIterator]();
    const input = new ReadableStream<Uint8Array>({
      pull: async (controller) => {
        await room();
        const { done, value } = await chunks.next();
        if (done) return controller.close();
        this.meter(value);
        controller.enqueue(value);
      },
    });
    this.stream = ndJsonStream(Writable.toWeb(child.stdin), input);
  }

  /** How it ended, and its last words. For when the connection has closed. */
  async obituary(mask: (text: string) => string): Promise<string> {
    const how = (await within(GRACE_MS, this.exited)) ?? "closed its output";
    const said = mask(this.stderr).trim().slice(-STDERR_CHARACTERS);
    return said ? `${how}. It said:\n${said}\n` : `${how}.`;
  }

  /** Gives the agent a moment to save its session, then ends everything that it started. */
  async end(): Promise<void> {
    this.child.stdin.end();
    await within(GRACE_MS, this.exited);
    await this.box.kill(this.child);
    this.child.stdout.destroy();
    this.child.stderr.destroy();
  }

  private meter(chunk: Buffer): void {
    if (Date.now() - this.window.since > FLOOD.windowMs) this.window = { since: Date.now(), bytes: 0, lines: 0 };
    this.window.bytes += chunk.length;
    for (let at = chunk.indexOf(10); at >= 0; at = chunk.indexOf(10, at + 1)) this.window.lines++;
    // Each malformed line earns an error reply, which piles up behind an agent that does not read.
    if (this.window.bytes > FLOOD.bytes || this.window.lines > FLOOD.lines) {
      throw new Flood("It wrote more than 200 MB or 500,000 lines in a minute.");
    }
  }
}
