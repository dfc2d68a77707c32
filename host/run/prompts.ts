import type { Conflict } from "../git/integrate";
import type { Order } from "./context";

// Everything that Slipway itself says to an agent.

/** Follows the issue in a session's first prompt. */
export function workingRules(order: Order, base: string, { asking }: { asking: boolean }): string {
  return [
    "---",
    `That is issue ${order.issue.key}. You are in a checkout of its repository, on the branch ${order.branch}, made from origin/${base}. The team follows your work live and may send you messages.`,
    "",
    "- Do what the issue asks, run the project's tests, and commit your work on this branch.",
    "- Do not fetch, push or open a pull request. You hold no credentials, and Slipway publishes your commits.",
    order.described
      ? []
      : "- When you have committed, give the pull request's title and body with the tool `describe_pull_request`.",
    "- If you need a decision that only a person can make, use the tool `ask_person`.",
    "- For a problem that is outside this issue, use the tool `suggest_issue` and leave it unfixed.",
    "- These tools are on the MCP server `slipway`.",
    asking
      ? "- A person approves each command that you run, so run few. Read CLAUDE.md or AGENTS.md first, if there is one."
      : [],
  ]
    .flat()
    .join("\n");
}

/** For a session that takes over from one that it cannot remember. */
export function recap({ brief, conversation }: { brief: string; conversation: string }, base: string): string {
  return [
    brief,
    "---",
    `Another session has worked on this already. See \`git status\` and \`git diff origin/${base}...\` for where it got to. This is the end of its conversation, for reference:`,
    `<conversation>\n${conversation}\n</conversation>`,
  ].join("\n\n");
}

export const CARRY_ON =
  "Your last turn was cut short, or a person asked you to go on. Check where the work stands, and finish it.";

export const MAYBE_UNHEARD =
  "You were interrupted while working on the following, and may not remember all of it. Do not repeat what is done.";

export const NO_ANSWER_YET = "Nobody has answered yet. End your turn now: the answer will reach you as a message.";

export function newBranchNote(branch: string, base: string): string {
  return `Your earlier branch is finished. You are now on a new branch, ${branch}, made from today's origin/${base}.`;
}

export const OTHERS_PUSHED =
  "Someone else has pushed to this branch, and the checkout now holds their commits. Build on them.";

export function conflictRequest({ theirs, since }: Conflict, branch: string): string {
  const command = since ? `git rebase --onto ${theirs} ${since}` : `git merge ${theirs}`;
  return `Someone else has pushed to ${branch}, and their commits conflict with yours. Run \`${command}\`, resolve the conflicts so that their changes are kept, and finish with everything committed.`;
}

export function publishingRequest(needs: { unfinished?: string; commit: boolean; words: boolean }): string {
  return [
    "Slipway is about to publish your work.",
    needs.unfinished ? `Finish or abort the ${needs.unfinished} that is in progress.` : [],
    needs.commit ? "Commit what belongs to this issue, and remove or leave what does not." : [],
    needs.words ? "Give the pull request's title and body with the tool `describe_pull_request`." : [],
    "Make no other changes.",
  ]
    .flat()
    .join(" ");
}
