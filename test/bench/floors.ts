import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { WebSocket } from "ws";
import { timed } from "./clock";
import type { Bench, Rig } from "./rig";

export type Relay = Awaited<ReturnType<typeof startRelay>>;

/** Starts relay.mjs, with its log on the same disk as Slipway's data. */
export async function startRelay({ defer }: Bench, { dir }: Rig) {
  const child = spawn(process.execPath, [join(import.meta.dirname, "relay.mjs"), join(dir, "relay.log")]);
  defer(() => child.kill());
  const address = `127.0.0.1:${String((await once(child.stdout, "data"))[0]).trim()}`;
  async function listen(topic: string) {
    const socket = new WebSocket(`ws://${address}${topic}`);
    defer(() => socket.terminate());
    await once(socket, "open");
    return socket;
  }
  const own = await listen("/own");
  const send = (topic: string, text: string) => own.send(JSON.stringify({ topic, text }));
  return {
    url: `http://${address}`,
    listen,
    send,
    /** The time for one durable message to reach a listener. */
    trip: () => timed(() => Promise.all([once(own, "message"), send("/own", "A message")])),
  };
}

/** The time from starting a program to its end. */
export function runTime(program: string, args: string[], env: Record<string, string>) {
  return timed(async () => {
    const child = spawn(program, args, { env, stdio: ["ignore", "pipe", "inherit"] });
    child.stdout.resume();
    const [code] = await once(child, "close");
    if (code !== 0) throw new Error(`${program} ${args.join(" ")} failed.`);
  });
}

export const bareNode = (env: Record<string, string>) => runTime(process.execPath, ["-e", "0"], env);

/** Opens a session with an agent, with no host and no sandbox between. */
export async function startBareAgent(script: string, cwd: string, env: Record<string, string>) {
  const child = spawn(process.execPath, [script], { cwd, env, stdio: ["pipe", "pipe", "ignore"], detached: true });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const send = (method: string, params: object) =>
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: method, method, params })}\n`);
  async function nextLineWith(text: string): Promise<string> {
    const { value, done } = await lines.next();
    if (done) throw new Error(`${script} ended before it said ${text}.`);
    return value.includes(text) ? value : nextLineWith(text);
  }
  send("initialize", { protocolVersion: 1, clientCapabilities: {} });
  await nextLineWith('"id":"initialize"');
  send("session/new", { cwd, mcpServers: [] });
  const { sessionId } = JSON.parse(await nextLineWith('"id":"session/new"')).result;
  return {
    pid: child.pid,
    prompt: () => send("session/prompt", { sessionId, prompt: [{ type: "text", text: "Do the work." }] }),
    nextLineWith,
    stop: () => Promise.all([once(child, "exit"), process.kill(-child.pid, "SIGKILL")]),
  };
}
