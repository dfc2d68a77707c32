import type { Command } from "commander";
import type { FunctionReturnType } from "convex/server";
import { api } from "../../convex/_generated/api";
import { agentLabel, issuePath, parseIssueKey } from "../../convex/domain/names";
import { notFound } from "../../convex/domain/refusal";
import { downloadFile } from "../../host/http";
import { type Account, signIn } from "../account";
import { JSON_FLAG, type JsonOption, printable, show, table } from "../output";
import { pullRequestJson, pullRequestText } from "./pull-requests";

export type Card = FunctionReturnType<typeof api.issues.column>["page"][number];
type Details = NonNullable<FunctionReturnType<typeof api.issues.view>>;

export function defineView(issue: Command): void {
  issue
    .command("view <id>")
    .description("show an issue, and what it is waiting for")
    .option(...JSON_FLAG)
    .action(async (id: string, options: JsonOption) => {
      const account = await signIn();
      const details = await requireDetails(account, id);
      show(options, detailsJson(account, details), detailsText(account, details));
    });
  issue
    .command("diff <id>")
    .description("print the issue's whole diff, unpublished work included")
    .action(async (id: string) => {
      const account = await signIn();
      const { changes } = await requireDetails(account, id);
      const patch = changes ? (await downloadFile(account.files, changes.patchId)).toString() : "";
      process.stdout.write(process.stdout.isTTY ? printable(patch) : patch);
    });
}

export async function requireDetails({ client, scope }: Account, issue: string): Promise<Details> {
  const details = await client.query(api.issues.view, { ...scope, issue });
  if (!details) throw notFound(parseIssueKey(issue));
  return details;
}

/** What a command prints when it has changed an issue. */
export async function showChanged(account: Account, id: string, options: JsonOption): Promise<void> {
  const details = await requireDetails(account, id);
  const json = detailsJson(account, details);
  show(options, json, [`${json.id} is ${json.status}: ${json.url}`, json.reason ?? []].flat().join("\n"));
}

const isoTime = (time: number | undefined): string | null => (time ? new Date(time).toISOString() : null);

export function cardJson({ publicUrl, slug }: Account, card: Card) {
  return {
    id: card.key,
    url: publicUrl + issuePath(slug, card.key),
    title: card.title,
    status: card.status,
    reason: card.reason ?? null,
    runStatus: card.runStatus ?? null,
    heldUntil: isoTime(card.heldUntil),
    agent: card.agent,
    model: card.model ?? null,
    effort: card.effort ?? null,
    priority: card.priority,
    labels: card.labels,
    pullRequests: card.pullRequests.map(({ number, url, state }) => ({ number, url, state })),
    createdAt: isoTime(card._creationTime),
  };
}

function detailsJson(account: Account, details: Details) {
  return {
    ...cardJson(account, details),
    branch: details.branch ?? null,
    pullRequests: details.pullRequests.map(pullRequestJson),
    pullRequestSummary: details.pullRequestSummary,
    source: details.source && { ...details.source, problem: details.source.problem ?? null },
    suspended: details.suspended,
    body: details.body,
    attachments: details.attachments.map(({ name }) => name),
    blockedBy: details.blockedBy.map(({ key }) => key),
    unpublished: details.can.publish,
    checkpoint: details.checkpoint && { at: isoTime(details.checkpoint.at), leftOut: details.checkpoint.leftOut },
    questions: details.questions.map(({ kind, text, detail = null, options }) => ({ kind, text, detail, options })),
    runs: details.runs.map(({ state, agent, host, usage, _creationTime, endedAt }) => ({
      ...{ state, agent, host: host?.name ?? null, ...usage },
      queuedAt: isoTime(_creationTime),
      endedAt: isoTime(endedAt),
    })),
  };
}

function detailsText(account: Account, details: Details): string {
  const { id, url, title, status, reason, heldUntil, questions, blockedBy, attachments } = detailsJson(
    account,
    details,
  );
  const { changes, can, source } = details;
  const rows = [
    ["Status", heldUntil ? `${status} until ${new Date(heldUntil).toLocaleString()}` : status],
    ["Agent", [agentLabel(details.agent), details.model, details.effort].filter(Boolean).join(", ")],
    ["Priority", details.priority],
    ["Labels", details.labels.join(", ")],
    ["Blocked by", blockedBy.join(", ")],
    ["Attachments", attachments.join(", ")],
    ["Branch", details.branch ?? ""],
    [
      "Changes",
      changes
        ? `+${changes.additions} -${changes.deletions}${can.publish ? `, unpublished: slipway issue publish ${id}` : ""}`
        : "",
    ],
    ["Pull requests", details.pullRequestSummary?.label ?? ""],
    ["Follow-ups", can.resume ? `suspended: slipway issue resume ${id}` : ""],
    ["Imported from", source ? `${source.url} (${source.state})  ${source.problem ?? ""}` : ""],
    ["Not checkpointed", details.checkpoint?.leftOut.join(", ") ?? ""],
    ["URL", url],
  ];
  const asked = questions.map(({ text, detail, options }) =>
    [text, detail ?? [], `Reply with: slipway issue answer ${id} ${options.join(" | ") || "TEXT"}`].flat().join("\n"),
  );
  const pulls = details.pullRequests.map(pullRequestText);
  return [`${id}  ${title}`, table(rows.filter(([, value]) => value)), reason, ...asked, ...pulls, details.body]
    .filter(Boolean)
    .join("\n\n");
}
