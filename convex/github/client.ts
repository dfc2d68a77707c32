import { Octokit } from "@octokit/core";
import type { Doc } from "../_generated/dataModel";
import { errorMessage } from "../domain/refusal";
import { unseal } from "../model/keys";

const TIMEOUT_MS = 20_000;

export function githubClient(apiUrl: string, token: string): Octokit {
  const octokit = new Octokit({ auth: token, baseUrl: apiUrl, userAgent: "slipway" });
  octokit.hook.before("request", (options) => {
    // Later versions of the API drop fields that Slipway reads.
    options.headers["x-github-api-version"] = "2022-11-28";
    options.request = { ...options.request, signal: AbortSignal.timeout(TIMEOUT_MS) };
  });
  return octokit;
}

export async function connectedClient({ apiUrl, sealedToken }: Doc<"githubConnections">): Promise<Octokit> {
  return githubClient(apiUrl, await unseal(sealedToken));
}

export function splitSlug(slug: string): { owner: string; repo: string } {
  const [owner = "", repo = ""] = slug.split("/");
  return { owner, repo };
}

/** Undefined when GitHub did not answer at all. */
export function statusOf(error: unknown): number | undefined {
  return (error as { response?: { status?: number } }).response?.status;
}

/** The cause and the remedy, and whether waiting may be enough. */
export function explainFailure(error: unknown): { text: string; passing: boolean } {
  const status = statusOf(error);
  const said = errorMessage(error)
    .replace(/ - https:\/\/docs\.github\.com\S*$/, "")
    .slice(0, 500);
  if (status === undefined || status >= 500) return { text: `GitHub is not answering (${said}).`, passing: true };
  if (status === 429 || /rate limit/i.test(said)) return { text: "GitHub's rate limit is used up.", passing: true };
  if (status === 401) {
    return { text: "GitHub refused the token: it is mistyped, expired or revoked. Connect a new one.", passing: false };
  }
  if (status === 403 || status === 404) {
    return {
      text: `GitHub answered "${said}". Give the token access to the repository's pull requests.`,
      passing: false,
    };
  }
  return { text: `GitHub answered "${said}".`, passing: false };
}
