import { join } from "node:path";
import { execa } from "execa";
import type { Machine } from "./machine";

const quoted = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;

/** What `slipway` prints when a terminal is its input and output. */
export async function onTerminal({ env, home }: Machine, args: string[], extraEnv: Record<string, string> = {}) {
  const command = [process.execPath, join(process.env.SLIPWAY_TEST_BUILD ?? "", "slipway.js"), ...args];
  // The spinner is on standard error, and whether it shows depends on the machine's load.
  const line = `${command.map(quoted).join(" ")} 2>/dev/null`;
  const words = process.platform === "darwin" ? ["-q", "/dev/null", "sh", "-c", line] : ["-qec", line, "/dev/null"];
  const options = { env: { ...env, TERM: "xterm-256color", ...extraEnv }, extendEnv: false, cwd: home };
  return (await execa("script", words, options)).stdout;
}
