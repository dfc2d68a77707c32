import { Webhooks } from "@octokit/webhooks";
import { internal } from "../_generated/api";
import { httpAction } from "../_generated/server";
import { pullRequestInDelivery } from "./payloads";

const reply = (status: number, text: string): Response => new Response(`${text}\n`, { status });

export const receive = httpAction(async (ctx, request) => {
  const secret = process.env.GITHUB_WEBHOOK_SECRET;
  if (!secret) return reply(401, "Slipway has no GITHUB_WEBHOOK_SECRET, so it refuses every delivery.");

  // The signature covers the untouched body, and `verify` throws when either is empty or malformed.
  const body = await request.text();
  const signature = request.headers.get("X-Hub-Signature-256") ?? "";
  if (!(await new Webhooks({ secret }).verify(body, signature).catch(() => false))) {
    return reply(401, "The signature is missing or wrong. Give the webhook the same secret as GITHUB_WEBHOOK_SECRET.");
  }
  if (request.headers.get("X-GitHub-Event") !== "pull_request") return reply(202, "Ignored.");

  const isForm = request.headers.get("Content-Type")?.startsWith("application/x-www-form-urlencoded");
  let payload: unknown;
  try {
    payload = JSON.parse(isForm ? (new URLSearchParams(body).get("payload") ?? "") : body);
  } catch {
    return reply(400, "The payload is not JSON.");
  }
  const pull = pullRequestInDelivery(payload);
  if (!pull) return reply(202, "Ignored.");
  await ctx.runMutation(internal.github.pulls.delivered, { pull });
  return reply(200, "Stored.");
});
