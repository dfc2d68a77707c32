#!/usr/bin/env node
import { Command } from "commander";
import { errorMessage } from "../convex/domain/refusal";
import { version } from "../package.json";
import { printable } from "./output";

/** Each is loaded only when it is used, which keeps a command's start close to Node's own. */
const COMMANDS: Record<string, () => Promise<{ define(command: Command): void }>> = {
  start: () => import("./start"),
  issue: () => import("./issue"),
  project: () => import("./project"),
  secret: () => import("./secret"),
  github: () => import("./github"),
  agent: () => import("./agent"),
  host: () => import("./host"),
  service: () => import("./service"),
  doctor: () => import("./doctor"),
  invite: () => import("./invite"),
  login: () => import("./login"),
  "login-link": () => import("./login-link"),
  "api-key": () => import("./api-key"),
  sweep: () => import("./sweep"),
};

const program = new Command("slipway")
  .description("A live team board that turns issues into merged pull requests.")
  .version(version)
  .enablePositionalOptions();

const asked = Object.entries(COMMANDS).filter(([name]) => name === process.argv[2]);
for (const [name, load] of asked.length > 0 ? asked : Object.entries(COMMANDS))
  (await load()).define(program.command(name, { hidden: name === "sweep" }));

// A reader such as `head` may stop reading.
process.stdout.on("error", () => process.exit());

try {
  await program.parseAsync();
} catch (error) {
  process.stderr.write(`${printable(errorMessage(error))}\n`, () => process.exit(1));
}
