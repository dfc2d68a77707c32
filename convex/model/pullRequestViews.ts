import type { Doc } from "../_generated/dataModel";
import { isIgnored } from "../domain/checks";
import { assess } from "../domain/pullRequest";
import { isTrusted } from "../domain/reviews";
import { type IssueState, ownPull } from "./state";

// An issue's pull requests as people see them.

function viewOf(pull: Doc<"pullRequests">, state: IssueState) {
  const { number, url, title, draft, repository, branch, headSha, head, deployment, problem } = pull;
  const { rules } = state;
  const assessment = pull.state === "open" ? assess(pull, rules) : undefined;
  return {
    ...{ number, url, state: pull.state, title, draft, repository, branch, headSha, problem },
    own: pull === ownPull(state),
    status: assessment?.status,
    reason: assessment?.reason,
    mergeability: pull.awaited ? ("unknown" as const) : head.mergeability,
    checks: (pull.awaited ? [] : head.checks).map((check) => ({
      ...{ name: check.name, state: check.state, url: check.url },
      ignored: isIgnored(check, rules.ignoredChecks),
    })),
    reviews: pull.decisions
      .filter(({ author }) => isTrusted(author, rules.trustedBots))
      .map(({ author, state, url, sha }) => ({
        ...{ author: author.login, state, url },
        outdated: sha !== (pull.awaited?.sha ?? headSha),
      })),
    deployment: deployment && { environment: deployment.environment, status: deployment.status, url: deployment.url },
  };
}

export function pullRequestViews(state: IssueState) {
  const pullRequests = state.pullRequests.map((pull) => viewOf(pull, state));
  const counted = pullRequests.filter((pull) => pull.state !== "closed");
  const total = counted.length;
  const reviewed = counted.filter(
    (pull) => pull.state === "merged" || pull.reviews.some(({ outdated }) => !outdated),
  ).length;
  return {
    pullRequests,
    pullRequestSummary: total > 1 ? { total, reviewed, label: `${reviewed} of ${total} reviewed` } : null,
  };
}
