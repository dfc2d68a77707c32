import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { IssueFolders } from "../folders";
import type { Box } from "../sandbox/box";
import { Git } from "./git";

// The agent owns a checkout's config and hooks, and either can name a program to run. So the host's commands take
// theirs from a folder of the host's, and they run in the sandbox too where there is one.

const SETTINGS = `[core]
repositoryformatversion = 0
bare = false
hooksPath = /dev/null
fsmonitor = false
quotePath = false
[checkout]
workers = 0
[diff]
ignoreSubmodules = dirty
[gc]
auto = 0
[maintenance]
auto = false
`;

/**
 * What git finds when it starts another git. It drops GIT_COMMON_DIR only to enter a nested repository, whose config is
 * the agent's too, so that one is answered with silence.
 */
const INNER_GIT = `#!/bin/sh
[ -n "$GIT_COMMON_DIR" ] || exit 0
PATH=\${PATH#"$GIT_EXEC_PATH":} exec git "$@"
`;

const NO_OTHER_SETTINGS = { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1", GIT_EDITOR: "true", LC_ALL: "C" };

/** For a folder that is not a repository yet. `program` may be a script of git commands. */
export function plainGit(box: Box, program = ["git"]): Git {
  const inside = box.with({ env: NO_OTHER_SETTINGS });
  return new Git((args) => inside.prepare([...program, ...args]));
}

export function guardedGit(box: Box, { checkout, gitSettings }: IssueFolders): Git {
  const gitDir = join(checkout, ".git");
  rmSync(gitSettings, { recursive: true, force: true });
  mkdirSync(gitSettings, { recursive: true });
  for (const name of ["objects", "refs", "packed-refs", "logs", "info"]) {
    symlinkSync(join(gitDir, name), join(gitSettings, name));
  }
  writeFileSync(join(gitSettings, "config"), SETTINGS);
  writeFileSync(join(gitSettings, "git"), INNER_GIT, { mode: 0o700 });
  const env = { GIT_DIR: gitDir, GIT_WORK_TREE: checkout, GIT_COMMON_DIR: gitSettings, GIT_EXEC_PATH: gitSettings };
  return plainGit(box.with({ read: [gitSettings], env }));
}
