import { createInterface } from "node:readline";
import type { Command } from "commander";
import { signIn } from "./account";
import { examples } from "./help";
import { warn } from "./output";

export function define(command: Command): void {
  command
    .description("give a coding agent Slipway's tools over MCP, on standard input and output")
    .addHelpText("after", examples("claude mcp add slipway -- slipway mcp", "codex mcp add slipway -- slipway mcp"))
    .action(serve);
}

/** It signs in for each call, so it outlasts its token, a restart of the server, and a `login` that comes later. */
async function serve(): Promise<void> {
  const { answer } = await import("../convex/mcp/protocol.mcp");
  if (process.stdin.isTTY) warn("This is for an agent to start: see `slipway mcp --help`. Ctrl+C ends it.");
  createInterface({ input: process.stdin }).on("line", async (line) => {
    const reply = line.trim() && (await answer(line, signIn));
    if (reply) process.stdout.write(`${JSON.stringify(reply)}\n`);
  });
}
