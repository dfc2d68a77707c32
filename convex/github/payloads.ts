import * as z from "zod/mini";
import type { PullRequest } from "../model/pullRequests";

const zRepository = z.object({ id: z.number(), full_name: z.string() });

const zPull = z.object({
  number: z.number(),
  html_url: z.url({ protocol: /^https?$/ }),
  title: z.string(),
  state: z.string(),
  merged: z.nullish(z.boolean()),
  merged_at: z.nullish(z.string()),
  draft: z.optional(z.boolean()),
  updated_at: z.string(),
  head: z.object({ ref: z.string(), sha: z.string() }),
});

function toPullRequest(pull: z.infer<typeof zPull>, repository: z.infer<typeof zRepository>): PullRequest {
  return {
    origin: new URL(pull.html_url).origin,
    repositoryId: repository.id,
    repository: repository.full_name,
    number: pull.number,
    url: pull.html_url,
    title: pull.title,
    state: pull.merged || pull.merged_at ? "merged" : pull.state === "open" ? "open" : "closed",
    draft: pull.draft ?? false,
    branch: pull.head.ref,
    headSha: pull.head.sha,
    updatedAt: Date.parse(pull.updated_at) || 0,
  };
}

const zReply = z.extend(zPull, { base: z.object({ repo: zRepository }) });

export function pullRequestInReply(reply: unknown): PullRequest {
  const pull = zReply.parse(reply);
  return toPullRequest(pull, pull.base.repo);
}

const zDelivery = z.object({ pull_request: zPull, repository: zRepository });

/** Undefined when the delivery lacks a field, which leaves it to the next read of GitHub. */
export function pullRequestInDelivery(payload: unknown): PullRequest | undefined {
  const { data } = zDelivery.safeParse(payload);
  return data && toPullRequest(data.pull_request, data.repository);
}
