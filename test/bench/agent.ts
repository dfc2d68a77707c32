import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { writeFileSync, writeSync } from "node:fs";
import { Readable, Writable } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { agent, ndJsonStream, PROTOCOL_VERSION } from "@agentclientprotocol/sdk/unstable";
import { z } from "zod";
import { now, paced, stamp } from "./clock";
import { prose } from "./prose";

// A scripted ACP agent that says when things reach it. A prompt or a steering message may hold a task in JSON.

export interface Task {
  /** Keeps the turn open until it is cancelled. */
  stay?: boolean;
  commit?: boolean;
  /** Two messages, in chunks that each hold their own time. They begin at a random moment of the first interval after `at`. */
  ticks?: { count: number; everyMs: number; at?: number };
  /** One message. */
  message?: { chunks: number; bytes: number; everyMs: number };
  /** A message, a thought and a tool call. */
  entries?: boolean;
}

/** After the ticks, so that agents that began together do not all end a message amid the last of them. */
const PAUSE_MS = 500;

let [cwd, cancel] = ["", () => {}];

const chunk = (text: string, messageId: string = randomUUID(), sessionUpdate = "agent_message_chunk") => ({
  sessionUpdate,
  messageId,
  content: { type: "text", text },
});

/** Past the SDK and the event loop, in which 50 agents would take a large part of the cores that Slipway has to share. */
function writeTicks(sessionId: string, { count, everyMs }: Task["ticks"]) {
  const lineOf = (update) =>
    `${JSON.stringify({ jsonrpc: "2.0", method: "session/update", params: { sessionId, update } })}\n`;
  const [first, second] = [lineOf(chunk("TEXT")), lineOf(chunk("TEXT"))];
  const [start, split, never] = [now(), Math.random() * count, new Int32Array(new SharedArrayBuffer(4))];
  for (let n = 0; n < count; n++) {
    Atomics.wait(never, 0, 0, start + n * everyMs - now());
    writeSync(
      1,
      (n < split ? first : second).replace("TEXT", `${stamp("tick")}of output.${n % 10 === 9 ? "\\n\\n" : " "}`),
    );
  }
  Atomics.wait(never, 0, 0, PAUSE_MS);
}

async function perform(name: string, { sessionId, prompt }, client): Promise<Task> {
  const heard = stamp(name);
  const send = (update) => client.notify("session/update", { sessionId, update });
  const say = (...words: Parameters<typeof chunk>) => send(chunk(...words));
  await say(heard);

  const task: Task = JSON.parse(/^Task: (.*)$/m.exec(prompt.map(({ text }) => text).join("\n"))?.[1] ?? "{}");
  const { commit, ticks, message, entries } = task;
  const id = randomUUID();
  if (commit) {
    writeFileSync(`${cwd}/${id}.txt`, id);
    execFileSync("sh", ["-c", "git add . && git commit -qm 'Add a file'"], { cwd });
  }
  if (ticks) {
    await delay(Math.max(0, (ticks.at ?? 0) - now()) + Math.random() * ticks.everyMs);
    writeTicks(sessionId, ticks);
  }
  if (message) await paced(message.chunks, message.everyMs, (n) => say(prose(n, message.bytes), id));
  if (entries) {
    await say("Sample message");
    await say("Sample thought", id, "agent_thought_chunk");
    const content = [{ type: "content", content: { type: "text", text: "Sample output" } }];
    await send({
      sessionUpdate: "tool_call",
      toolCallId: id,
      title: "Search",
      kind: "search",
      status: "completed",
      content,
    });
  }
  if (ticks || message || entries) await say(stamp("done"));
  return task;
}

const app = agent({ name: "benchmark-agent" })
  .onRequest("initialize", () => ({
    protocolVersion: PROTOCOL_VERSION,
    agentCapabilities: {},
    authMethods: [],
    _meta: { steering: { supported: true } },
  }))
  .onRequest("session/new", ({ params }) => {
    cwd = params.cwd;
    return { sessionId: randomUUID() };
  })
  .onRequest("session/prompt", async ({ params, client }) => {
    const cancelled = new Promise<void>((resolve) => (cancel = resolve));
    if (!(await perform("held", params, client)).stay) return { stopReason: "end_turn" };
    await cancelled;
    return { stopReason: "cancelled" };
  })
  .onRequest("_session/steering", z.any(), ({ params, client }) => {
    void perform("steered", params, client);
    return { outcome: "injected" };
  })
  .onNotification("session/cancel", () => cancel());

app.connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin))).closed.finally(process.exit);
