// An ACP agent that remembers nothing and needs no library, so that hundreds start cheaply. For each `task-…` that a
// prompt names it commits a file, which is how a lost message shows. It numbers its words, which is how a gap shows.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as delay } from "node:timers/promises";

const WORDS = 20;
const name = randomUUID().slice(0, 8);
let spoken = 0;
let turn;

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const tasksIn = (prompt) => prompt.flatMap(({ text = "" }) => text.match(/task-[0-9-]*[0-9]/g) ?? []);
const git = (...args) => execFileSync("git", args, { encoding: "utf8" });

async function work({ sessionId, prompt }) {
  turn = { tasks: tasksIn(prompt), cancelled: false };
  for (const task of turn.tasks) writeFileSync(task, "");
  for (let word = 0; word < (turn.tasks.length > 0 ? WORDS : 1) && !turn.cancelled; word++) {
    const content = { type: "text", text: `${name}:${++spoken} ` };
    send({
      method: "session/update",
      params: { sessionId, update: { sessionUpdate: "agent_message_chunk", content } },
    });
    await delay(100);
  }
  const { tasks, cancelled } = turn;
  turn = undefined;
  if (cancelled) return { stopReason: "cancelled" };
  for (const task of tasks) writeFileSync(task, "");
  git("add", "-A");
  if (git("status", "--porcelain")) git("commit", "-qm", "Do the tasks");
  return { stopReason: "end_turn" };
}

const METHODS = {
  initialize: () => ({
    protocolVersion: 1,
    agentCapabilities: { sessionCapabilities: { resume: {} } },
    _meta: { steering: { supported: true } },
  }),
  "session/new": () => ({ sessionId: name }),
  "session/resume": () => ({}),
  "session/prompt": work,
  "session/cancel": () => turn && Object.assign(turn, { cancelled: true }),
  "_session/steering"({ prompt }) {
    turn?.tasks.push(...tasksIn(prompt));
    return { outcome: turn ? "injected" : "promptRequired" };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  Promise.resolve()
    .then(() => METHODS[method](params))
    .then(
      (result) => id !== undefined && send({ id, result }),
      (error) => send({ id, error: { code: -32603, message: error.message } }),
    );
}
process.exit();
