import { type Infer, v } from "convex/values";
import { literals } from "convex-helpers/validators";
import type { Rules } from "./automation";
import { type Check, type CheckState, judgeChecks, vCheck } from "./checks";
import { type Decision, isTrusted, vDecision } from "./reviews";
import type { ReviewStatus } from "./status";

export const vPullRequestState = literals("open", "merged", "closed");

/** A pull request as GitHub describes it, in a delivery or a reply. */
export const vPullRequest = v.object({
  repositoryId: v.number(),
  repository: v.string(),
  number: v.number(),
  url: v.string(),
  title: v.string(),
  state: vPullRequestState,
  draft: v.boolean(),
  branch: v.string(),
  fork: v.boolean(),
  base: v.string(),
  headSha: v.string(),
  mergeSha: v.optional(v.string()),
  updatedAt: v.number(),
});
export type PullRequest = Infer<typeof vPullRequest>;

export const vMergeability = literals("mergeable", "conflicted", "unknown");

/** What is known about the head commit. A new commit starts with none of it. */
export const vHead = v.object({
  seenAt: v.number(),
  checks: v.array(vCheck),
  /** A read that began a minute after `seenAt` has been stored, so no checks means no CI. */
  matured: v.boolean(),
  mergeability: vMergeability,
  /** Slipway has asked for a re-run. `waitingFor` holds the failures that it has yet to replace. */
  rerun: v.optional(v.object({ at: v.number(), waitingFor: v.array(v.string()) })),
});
export type Head = Infer<typeof vHead>;

export function newHead(now: number): Head {
  return { seenAt: now, checks: [], matured: false, mergeability: "unknown" };
}

/** What an open pull request's review status depends on. */
export const vReviewFacts = v.object({
  head: vHead,
  decisions: v.array(vDecision),
  /** A host has pushed this commit, and GitHub has yet to show it. */
  awaited: v.optional(v.object({ sha: v.string(), at: v.number() })),
});
export type ReviewFacts = Infer<typeof vReviewFacts> & Pick<PullRequest, "number" | "headSha" | "draft" | "base">;

export interface Assessment {
  status: ReviewStatus;
  reason?: string;
  ci: CheckState | "absent";
  /** The checks that give `ci`. */
  checks: Check[];
  conflicted: boolean;
  /** Trusted reviewers' standing requests for changes, whichever commit they reviewed. */
  requests: Decision[];
  /** Trusted reviewers' approvals of the head. */
  approvals: Decision[];
}

export function listed(names: string[]): string {
  const [shown, more] = [names.slice(0, 3).join(", "), names.length - 3];
  return more > 0 ? `${shown} and ${more} more` : shown;
}

function judgeCi({ head, awaited }: ReviewFacts, rules: Rules): Pick<Assessment, "ci" | "checks"> {
  if (awaited || head.rerun?.waitingFor.length) return { ci: "running", checks: [] };
  const { state, checks } = judgeChecks(head.checks, rules.ignoredChecks);
  return { ci: state ?? (head.matured ? "absent" : "running"), checks };
}

export function assess(pull: ReviewFacts, rules: Rules): Assessment {
  const trusted = pull.decisions.filter(({ author }) => isTrusted(author, rules.trustedBots));
  const findings = {
    ...judgeCi(pull, rules),
    conflicted: !pull.awaited && pull.head.mergeability === "conflicted",
    requests: trusted.filter(({ state }) => state === "changes-requested"),
    approvals: trusted.filter(({ state, sha }) => state === "approved" && sha === pull.headSha && !pull.awaited),
  };
  return { ...findings, ...verdictOn(pull, findings) };
}

/** The first rule that applies. */
function verdictOn(
  pull: ReviewFacts,
  { ci, checks, conflicted, requests, approvals }: Omit<Assessment, "status">,
): Pick<Assessment, "status" | "reason"> {
  if (requests.length > 0) {
    const who = listed(requests.map(({ author }) => author.login));
    const answered = requests.every(({ sha }) => sha !== (pull.awaited?.sha ?? pull.headSha));
    const reason = answered ? `Waiting for ${who} to review again.` : `${who} requested changes.`;
    return { status: "changes-requested", reason };
  }
  if (ci === "failed") return { status: "tests-failed", reason: `${listed(checks.map(({ name }) => name))} failed.` };
  const conflict = conflicted ? `#${pull.number} conflicts with ${pull.base}.` : undefined;
  if (ci === "running" || ci === "stalled") {
    const silent = !pull.awaited && pull.head.checks.length === 0;
    return { status: "testing", reason: conflict ?? (silent ? "Waiting up to a minute for CI to start." : undefined) };
  }
  if (conflict) return { status: "ready-for-review", reason: conflict };
  if (pull.draft) return { status: "ready-for-review", reason: `#${pull.number} is a draft.` };
  return { status: approvals.length > 0 ? "approved" : "ready-for-review" };
}
