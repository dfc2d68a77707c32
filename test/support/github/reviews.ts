import { hasRole } from "./access";
import { newComment } from "./issues";
import { inlineCommentPayload, reviewPayload } from "./payloads/conversation";
import { listedPullPayload, pullPayload } from "./payloads/pulls";
import { userPayload } from "./payloads/repositories";
import {
  type InlineComment,
  type PullRequest,
  Refusal,
  type Review,
  requireCommit,
  type Site,
  timestamp,
  type User,
  withId,
} from "./state";

const STATES = { APPROVE: "APPROVED", REQUEST_CHANGES: "CHANGES_REQUESTED", COMMENT: "COMMENTED" } as const;

export type LineComment = { path: string; line: number; body: string; side?: "LEFT" | "RIGHT" };

export type ReviewRequest = {
  event?: keyof typeof STATES;
  body?: string;
  commit_id?: string;
  comments?: LineComment[];
};

/** With no `event` the review stays pending, and nobody is told. */
export function submitReview(site: Site, pull: PullRequest, user: User, request: ReviewRequest): Review {
  const { event, body = "", commit_id, comments = [] } = request;
  if (user === pull.user && event === "APPROVE") throw unprocessable("Can not approve your own pull request");
  if (user === pull.user && event === "REQUEST_CHANGES") {
    throw unprocessable("Can not request changes on your own pull request");
  }
  if (event && event !== "APPROVE" && !body && comments.length === 0) throw unprocessable("Review body is required");
  const sha = commit_id ? requireCommit(pull.repository, commit_id) : pull.head.sha;
  const review: Review = {
    id: site.nextId(),
    user,
    body,
    state: event ? STATES[event] : "PENDING",
    sha,
    submittedAt: timestamp(),
  };
  const placed = comments.map(({ path, line, side = "RIGHT", body }) => {
    return { ...newComment(site, user, body), review, path, line, side, hunk: hunkAt(pull, sha, path, line, side) };
  });
  record(site, pull, review, placed);
  return review;
}

/** GitHub wraps a reply in an empty review of its own, and hangs it on the thread's first comment. */
export function replyTo(site: Site, pull: PullRequest, user: User, commentId: number, body: string): InlineComment {
  const parent = withId(pull.inlineComments, commentId);
  const review: Review = {
    id: site.nextId(),
    user,
    body: "",
    state: "COMMENTED",
    sha: pull.head.sha,
    submittedAt: timestamp(),
  };
  const reply = { ...parent, ...newComment(site, user, body), review, replyTo: parent.replyTo ?? parent.id };
  record(site, pull, review, [reply]);
  return reply;
}

export function dismissReview(site: Site, pull: PullRequest, user: User, review: Review): void {
  if (review.state !== "APPROVED" && review.state !== "CHANGES_REQUESTED") {
    throw unprocessable(`Can not dismiss a ${review.state.toLowerCase()} pull request review`);
  }
  review.state = "DISMISSED";
  reviewed(site, pull, user, review, "dismissed");
}

export function requestReviewers(site: Site, pull: PullRequest, sender: User, reviewers: User[]): void {
  if (reviewers.includes(pull.user)) throw new Refusal(422, "Review cannot be requested from pull request author.");
  if (!reviewers.every((reviewer) => hasRole(pull.repository, reviewer, "read"))) {
    throw new Refusal(422, "Reviews may only be requested from collaborators.");
  }
  for (const reviewer of reviewers.filter((user) => !pull.requestedReviewers.has(user))) {
    pull.requestedReviewers.add(reviewer);
    pull.updatedAt = timestamp();
    site.announce("pull_request", pull.repository, sender, {
      action: "review_requested",
      number: pull.number,
      pull_request: pullPayload(site, pull),
      requested_reviewer: userPayload(site, reviewer),
    });
  }
}

/** Why the repository's rule forbids a merge; undefined when it does not. */
export function unmetReviewRule({ repository, base, reviews }: PullRequest): string | undefined {
  const rule = repository.reviewRule;
  if (rule?.branch !== base.ref) return undefined;
  const decisive = reviews.filter(
    ({ user, state }) => state !== "COMMENTED" && state !== "PENDING" && hasRole(repository, user, "write"),
  );
  const decisions = [...new Map(decisive.map(({ user, state }) => [user, state])).values()];
  if (decisions.includes("CHANGES_REQUESTED")) return "1 review requesting changes by reviewers with write access.";
  if (decisions.filter((state) => state === "APPROVED").length >= rule.count) return undefined;
  return `At least ${rule.count} approving ${rule.count === 1 ? "review is" : "reviews are"} required by reviewers with write access.`;
}

export function dismissStaleApprovals(site: Site, pull: PullRequest, pusher: User): void {
  const rule = pull.repository.reviewRule;
  if (!rule?.dismissStale || rule.branch !== pull.base.ref) return;
  for (const review of pull.reviews.filter(({ state }) => state === "APPROVED"))
    dismissReview(site, pull, pusher, review);
}

function record(site: Site, pull: PullRequest, review: Review, comments: InlineComment[]): void {
  pull.reviews.push(review);
  if (review.state === "PENDING") return;
  pull.inlineComments.push(...comments);
  pull.requestedReviewers.delete(review.user);
  reviewed(site, pull, review.user, review, "submitted");
  for (const comment of comments) {
    site.announce("pull_request_review_comment", pull.repository, review.user, {
      action: "created",
      comment: inlineCommentPayload(site, pull, comment),
      pull_request: listedPullPayload(site, pull),
    });
  }
}

function reviewed(site: Site, pull: PullRequest, sender: User, review: Review, action: string): void {
  pull.updatedAt = timestamp();
  site.announce("pull_request_review", pull.repository, sender, {
    action,
    review: { ...reviewPayload(site, pull, review), state: review.state.toLowerCase(), body: review.body || null },
    pull_request: listedPullPayload(site, pull),
  });
}

/** The hunk as far as the line. A line outside the diff fails the whole review. */
function hunkAt({ repository, base }: PullRequest, sha: string, path: string, line: number, side: string): string {
  const file = repository.git.changes(base.sha, sha).find((change) => change.path === path);
  if (!file) throw unprocessable("Pull request review thread path is invalid");
  const range = side === "LEFT" ? /^@@ -(\d+)(?:,(\d+))?/ : /^@@ \S+ \+(\d+)(?:,(\d+))?/;
  const hunk = file.patch.split(/\n(?=@@)/).find((candidate) => {
    const [, start, length = "1"] = range.exec(candidate) ?? [];
    return line >= Number(start) && line < Number(start) + Number(length);
  });
  if (!hunk) throw unprocessable("Pull request review thread line must be part of the diff");
  const [header = "", ...rows] = hunk.split("\n");
  const otherSide = side === "LEFT" ? /^[+\\]/ : /^[-\\]/;
  const ends = rows.flatMap((row, index) => (otherSide.test(row) ? [] : [index + 1]));
  return [header, ...rows.slice(0, ends[line - Number(range.exec(header)?.[1])])].join("\n");
}

function unprocessable(reason: string): Refusal {
  return new Refusal(422, "Unprocessable Entity", [reason]);
}
