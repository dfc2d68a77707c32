import * as issue from "./issue";
import * as plan from "./plan";
import { type CommandModule, runProgram } from "./program";
import * as project from "./project";
import * as review from "./review";
import * as secret from "./secret";

/** Scripts call these in loops, so they are built into one file. `main` loads any command on demand. */
const EVERYDAY: Record<string, CommandModule> = { issue, plan, review, project, secret };

const asked = Object.entries(EVERYDAY).filter(([name]) => name === process.argv[2]);
void (asked.length > 0 ? runProgram(Object.fromEntries(asked)) : import("./main"));
