import type { FunctionReturnType } from "convex/server";
import type { api } from "../../convex/_generated/api";
import { table } from "../output";

type PullRequest = NonNullable<FunctionReturnType<typeof api.issues.view>>["pullRequests"][number];

export function pullRequestJson(pull: PullRequest) {
  const { number, url, state, title, draft, repository, branch, headSha, mergeability, deployment } = pull;
  return {
    ...{ number, url, state, title, draft, repository, branch, headSha, mergeability },
    status: pull.status ?? null,
    reason: pull.reason ?? null,
    problem: pull.problem ?? null,
    checks: pull.checks.map(({ name, state, ignored, url = null }) => ({ name, state, ignored, url })),
    reviews: pull.reviews.map(({ author, state, outdated, url = null }) => ({ author, state, outdated, url })),
    deployment: deployment ? { ...deployment, url: deployment.url ?? null } : null,
  };
}

/** Checks that passed are only counted, since there may be hundreds. */
export function pullRequestText(pull: PullRequest): string {
  const { state, checks, deployment } = pull;
  const open = state === "open";
  const passed = checks.filter((check) => check.state === "passed").length;
  const rows = [
    ["Status", [pull.status ?? state, open && pull.draft ? "draft" : []].flat().join(", ")],
    ["Mergeability", open ? pull.mergeability : ""],
    ["Checks", checks.length > 0 ? `${passed} of ${checks.length} passed` : ""],
    ...checks
      .filter((check) => check.state !== "passed")
      .map(({ name, state, ignored, url = "" }) => ["", `${name}: ${state}${ignored ? " (ignored)" : ""}  ${url}`]),
    ...pull.reviews.map(({ author, state, outdated }, index) => [
      index === 0 ? "Reviews" : "",
      `${author}: ${state}${outdated ? " (an older commit)" : ""}`,
    ]),
    ["Deployment", deployment ? `${deployment.environment}: ${deployment.status}  ${deployment.url ?? ""}` : ""],
    ["Problem", pull.problem ?? ""],
    ["URL", pull.url],
  ];
  const shown = rows.filter(([, value]) => value).map(([label, value = ""]) => [`  ${label}`, value]);
  return `${pull.repository}#${pull.number}  ${pull.title}\n${table(shown)}`;
}
