import type { Checkout } from "./checkout";
import type { Git } from "./git";

/** What agents load from a repository by themselves, at any depth: instructions, skills, hooks and MCP servers. */
const NAMES = [
  ...["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md"],
  ...[".claude", ".codex", ".agents", ".gemini", ".cursor", ".mcp.json"],
];
const PATHSPECS = NAMES.flatMap((name) => [`:(glob,icase)**/${name}`, `:(glob,icase)**/${name}/**`]);

export async function agentSettingsDiffer(git: Git, from: string, to: string): Promise<boolean> {
  return (await git.run(["diff-tree", "-r", "--name-only", from, to, "--", ...PATHSPECS])) !== "";
}

/**
 * Leaves the base's settings, and no others, among the checkout's files: a change must not instruct its own reviewer.
 * Untracked ones go too, since the set-up script has run the change's code.
 */
export async function useBaseSettings({ git, remote }: Checkout): Promise<void> {
  await git.run(["clean", "-ffdxq", "--", ...PATHSPECS]);
  const paths = await git.bytes(["diff-index", "--name-only", "-z", remote.base.sha, "--", ...PATHSPECS]);
  if (paths.length === 0) return;
  const restore = ["restore", `--source=${remote.base.sha}`, "--pathspec-from-file=-", "--pathspec-file-nul"];
  await git.run(["--literal-pathspecs", ...restore], { input: paths });
}
