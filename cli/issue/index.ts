import type { Command } from "commander";
import { defineControls } from "./controls";
import { defineGithub } from "./github";
import { defineList } from "./list";
import { defineLog } from "./log";
import { defineView } from "./view";
import { defineWrite } from "./write";

export function define(issue: Command): void {
  issue.description("write, follow and steer issues");
  for (const defineSome of [defineWrite, defineList, defineView, defineLog, defineControls, defineGithub])
    defineSome(issue);
}
