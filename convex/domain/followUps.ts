import { type Infer, v } from "convex/values";
import type { Rules } from "./automation";
import type { Check } from "./checks";
import { REPAIR_ATTEMPTS } from "./limits";
import { type Assessment, assess, listed, type ReviewFacts } from "./pullRequest";
import { type Decision, isTrusted, mentionsSlipway, type Remark } from "./reviews";

/** Automatic follow-ups sent since a person last acted. */
export const vSpent = v.object({ ci: v.number(), conflict: v.number(), bots: v.number() });
export type Spent = Infer<typeof vSpent>;
export const NOTHING_SPENT: Spent = { ci: 0, conflict: 0, bots: 0 };

/** A cause that has been put to the agent, and the head at that time. `rerequested` is for a review that it answered. */
export const vFix = v.object({ cause: v.string(), sha: v.string(), rerequested: v.optional(v.boolean()) });
export type Fix = Infer<typeof vFix>;

export const reviewCause = (reviewId: number): string => `review/${reviewId}`;

export const isReviewCause = (cause: string): boolean => cause.startsWith("review/");

export interface FollowedPull extends ReviewFacts {
  fixes: Fix[];
  /** The latest commits that hosts pushed to it. */
  pushes: string[];
}

/** Everything that automatic follow-ups depend on. */
export interface FollowUpFacts<Pull extends FollowedPull = FollowedPull, Said extends Remark = Remark> {
  rules: Rules;
  spent: Spent;
  /** `paused` holds follow-ups for later, and `over` discards them. */
  standing: "live" | "paused" | "over";
  /** A run is under way or asked for, or the agent waits for an answer. */
  busy: boolean;
  /** The last run failed, and no person has acted since. */
  gaveUp: boolean;
  /** A person has pushed or approved since the last run. */
  movedOn: boolean;
  /** The open pull request that the agent pushes to. */
  pull?: Pull;
  /** Those whose burst is over, and that have been neither sent nor discarded. */
  remarks: Said[];
}

export type FollowUp<Pull, Said> =
  | { type: "discard"; remarks: Said[] }
  | { type: "relay"; remarks: Said[]; byPerson: boolean }
  | { type: "rerun"; pull: Pull; checks: Check[] }
  | { type: "fix"; pull: Pull; budget: "ci" | "conflict"; cause: string; checks: Check[] }
  | { type: "rerequest"; pull: Pull; request: Decision };

/** A request for changes, with its inline comments, needs no mention, and lapses when its reviewer relents. */
export function isForAgent(remark: Remark, rules: Rules, requests: Decision[]): boolean {
  if (!isTrusted(remark.author, rules.trustedBots)) return false;
  if (requests.some(({ id }) => id === remark.reviewId)) return true;
  if (remark.kind === "request") return requests.some(({ author }) => author.login === remark.author.login);
  return !rules.mentionOnly || mentionsSlipway(remark.body);
}

interface Cause {
  budget: "ci" | "conflict";
  cause: string;
  checks: Check[];
  description: string;
}

/** What is wrong with the head that the project wants the agent to mend. */
function causesOf(pull: FollowedPull, { ci, checks, conflicted }: Assessment, rules: Rules): Cause[] {
  const causes: Cause[] = [];
  if (conflicted && (rules.answerCi || rules.answerReviews)) {
    const description = `#${pull.number} conflicts with ${pull.base}`;
    causes.push({ budget: "conflict", cause: `conflict/${pull.headSha}`, checks: [], description });
  }
  if (ci === "failed" && rules.answerCi) {
    const description = `CI fails on #${pull.number} (${listed(checks.map(({ name }) => name))})`;
    causes.push({ budget: "ci", cause: `ci/${pull.headSha}`, checks, description });
  }
  return causes;
}

export interface Plan<Pull, Said> {
  /** Taking these leaves none to take. */
  steps: FollowUp<Pull, Said>[];
  /** Why Slipway has stopped trying. */
  stuck?: string;
}

const WAY_ON = "Send the agent a message, or push a fix.";

export function planFollowUps<Pull extends FollowedPull, Said extends Remark>(
  facts: FollowUpFacts<Pull, Said>,
): Plan<Pull, Said> {
  const { pull, rules, standing } = facts;
  if (standing === "paused") return { steps: [] };
  if (standing === "over")
    return { steps: facts.remarks.length > 0 ? [{ type: "discard", remarks: facts.remarks }] : [] };

  const assessment = pull && assess(pull, rules);
  const talk = planRemarks(facts, assessment?.requests ?? []);
  if (!pull || !assessment) return talk;
  const { ci, checks } = assessment;
  if (ci === "failed" && rules.rerunFailed && !pull.head.rerun && checks.some(({ workflow }) => workflow)) {
    return { ...talk, steps: [...talk.steps, { type: "rerun", pull, checks }] };
  }
  // A host fetches the base and other people's commits when a run starts, so a fix waits for a run of its own.
  if (facts.busy || facts.gaveUp || talk.steps.some(({ type }) => type === "relay")) return talk;
  const repairs = planRepairs(facts, pull, assessment);
  return { steps: [...talk.steps, ...repairs.steps], stuck: repairs.stuck ?? talk.stuck };
}

function planRemarks<Pull extends FollowedPull, Said extends Remark>(
  { remarks: all, rules, spent, gaveUp }: FollowUpFacts<Pull, Said>,
  requests: Decision[],
): Plan<Pull, Said> {
  const remarks = all.filter((remark) => isForAgent(remark, rules, requests));
  const others = all.filter((remark) => !remarks.includes(remark));
  const steps: FollowUp<Pull, Said>[] = others.length > 0 ? [{ type: "discard", remarks: others }] : [];
  const byPerson = remarks.some(({ author }) => !author.bot);
  if (remarks.length === 0 || (gaveUp && !byPerson)) return { steps };
  if (byPerson || spent.bots < REPAIR_ATTEMPTS) return { steps: [...steps, { type: "relay", remarks, byPerson }] };
  const bots = listed([...new Set(remarks.map(({ author }) => author.login))]);
  return {
    steps,
    stuck: `The agent has answered bots ${REPAIR_ATTEMPTS} times, and ${bots} has more to say. Comment or send a message to carry on.`,
  };
}

function planRepairs<Pull extends FollowedPull, Said extends Remark>(
  { rules, spent, movedOn }: FollowUpFacts<Pull, Said>,
  pull: Pull,
  assessment: Assessment,
): Plan<Pull, Said> {
  const plan: Plan<Pull, Said> = { steps: [] };
  const fixFor = (cause: string): Fix | undefined => pull.fixes.find((fix) => fix.cause === cause);
  for (const { description, ...cause } of causesOf(pull, assessment, rules)) {
    if (fixFor(cause.cause)) {
      if (!movedOn) plan.stuck = `${description}, and the agent pushed no fix. ${WAY_ON}`;
    } else if (spent[cause.budget] < REPAIR_ATTEMPTS) plan.steps.push({ type: "fix", pull, ...cause });
    else plan.stuck = `${description} after ${REPAIR_ATTEMPTS} automatic fixes. ${WAY_ON}`;
  }
  for (const request of pull.awaited ? [] : assessment.requests) {
    const fix = fixFor(reviewCause(request.id));
    if (fix?.sha === pull.headSha && !movedOn) {
      plan.stuck ??= `${request.author.login} requested changes on #${pull.number}, and the agent pushed none. ${WAY_ON}`;
    } else if (fix && fix.sha !== pull.headSha && !fix.rerequested && pull.pushes.includes(pull.headSha)) {
      plan.steps.push({ type: "rerequest", pull, request });
    }
  }
  return plan;
}

/** Checks that ended with no result are nothing that an agent can mend. */
export function stalledReason(number: number, { ci, checks }: Assessment): string | undefined {
  if (ci !== "stalled") return undefined;
  const names = listed(checks.map(({ name }) => name));
  return `On #${number}, ${names} ended with no result: cancelled, stale or waiting for approval. Re-run it on GitHub, or have the project ignore it.`;
}
