import { once } from "node:events";
import { rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { within } from "../host/waiting";

/** A socket's path may be about 100 bytes long, so it is named from inside its folder. Both calls use it at once. */
function inFolder<Result>(folder: string, use: () => Result): Result {
  const before = process.cwd();
  process.chdir(folder);
  try {
    return use();
  } finally {
    process.chdir(before);
  }
}

/**
 * Holds one role in a data folder until this process ends. The lock is a socket that says who holds it: unlike a file
 * with a process id, it cannot outlive a crash or a reboot.
 */
export async function holdLock(home: string, role: "server" | "host", describe: () => string): Promise<void> {
  const name = `${role}.lock`;
  const server = createServer((socket) =>
    socket.on("error", () => {}).end(`${describe()} (process ${process.pid})`),
  ).unref();
  const listen = (): Promise<unknown> =>
    once(
      inFolder(home, () => server.listen(name)),
      "listening",
    );
  try {
    await listen();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE") throw error;
    const holder = await within(
      2000,
      text(inFolder(home, () => connect(name))).catch(() => null),
    );
    if (holder !== null) {
      const who = holder ?? "a Slipway that is not responding";
      throw new Error(`${home} is in use by ${who}. Stop that one first, or set SLIPWAY_HOME to another folder.`);
    }
    rmSync(join(home, name), { force: true });
    await listen();
  }
}
