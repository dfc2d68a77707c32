import type { Doc } from "../_generated/dataModel";
import type { QueryCtx } from "../_generated/server";
import { issuePath, slugify } from "../domain/names";
import { isActive } from "../domain/run";
import { type Entry, TranscriptFold } from "../domain/transcript";
import { briefText } from "./issues";
import { pendingMessages } from "./messages";
import { automationOf } from "./projects";
import { load } from "./rows";
import { secretsOf } from "./secrets";
import { descriptionOf, pullRequestsOf, workOf } from "./state";
import { lastPage, pageBefore } from "./transcript";

// What a host is told about a run that it holds.

type Run = Doc<"runs">;

export async function inboxOf(ctx: QueryCtx, run: Run) {
  const stopped = !isActive(run.state);
  const messages = stopped ? [] : await pendingMessages(ctx, run.issueId);
  return {
    stopped,
    messages: messages.map(({ _id, kind, author, text, attachments }) => ({
      id: _id,
      kind,
      author,
      text,
      attachments,
    })),
  };
}

/** All that a host needs to start, so that a claim is its only call before the first prompt. */
export async function orderFor(ctx: QueryCtx, run: Run) {
  const [issue, work, project, workspace, secrets, pullRequests, inbox] = await Promise.all([
    load(ctx, run.issueId),
    workOf(ctx, run.issueId),
    load(ctx, run.projectId),
    load(ctx, run.workspaceId),
    secretsOf(ctx, run.projectId),
    pullRequestsOf(ctx, run.issueId),
    inboxOf(ctx, run),
  ]);
  if (!work.branch) throw new Error(`${issue.key} was claimed with no branch`);
  const owner = await load(ctx, work.ownerId);
  const pullRequestOpen = pullRequests.some((pull) => pull.state === "open" && pull.branch === work.branch);
  return {
    lease: { runId: run._id, fence: run.fence },
    /** Runs with the same transcript share a checkout and a session. */
    transcriptId: run.transcriptId,
    issue: { key: issue.key, title: issue.title, path: issuePath(workspace.slug, issue.key) },
    project: { key: project.key, repository: project.repository, setupScript: project.setupScript },
    hasSecrets: secrets.length > 0,
    baseBranch: issue.baseBranch ?? project.baseBranch,
    branch: work.branch,
    author: { name: owner.name, email: owner.email ?? `${slugify(owner.name, 40) || "member"}@users.slipway.invalid` },
    agent: { name: run.agent, model: run.model, effort: run.effort },
    sessionId: work.session?.agent === run.agent ? work.session.id : undefined,
    /** An agent has worked on this already, so a fresh session needs the recap. */
    continued: work.session !== undefined,
    publish: work.publishWanted || pullRequestOpen || automationOf(project, issue).createPr,
    /** A person pressed Create PR, so the run publishes even if no turn changes anything. */
    publishNow: work.publishWanted,
    /** The pull request has its words, or there will be none. */
    described: pullRequestOpen || project.repository.kind !== "github",
    messages: inbox.messages,
  };
}

const RECAP_PAGES = 10;
const RECAP_CHARACTERS = 40_000;

function lineOf(entry: Entry): string | undefined {
  if (entry.type === "text") return `Agent: ${entry.text}`;
  if (entry.type === "message" && entry.delivery === "delivered") return `${entry.author}: ${entry.text}`;
  if (entry.type === "question" && entry.kind === "question") return `Agent asked: ${entry.text}`;
  return undefined;
}

/** The issue and the end of its conversation, for a session that starts with no memory of them. */
export async function recapOf(ctx: QueryCtx, run: Run) {
  const [issue, description] = await Promise.all([load(ctx, run.issueId), descriptionOf(ctx, run.issueId)]);
  const fold = new TranscriptFold();
  let page: Awaited<ReturnType<typeof pageBefore>> = await lastPage(ctx, run.transcriptId);
  for (let count = 1; ; count++) {
    fold.add(page.rows);
    if (page.start === 0 || count === RECAP_PAGES) break;
    page = await pageBefore(ctx, run.transcriptId, page.start);
  }
  const lines = fold.entries().flatMap(({ entry }) => lineOf(entry) ?? []);
  return {
    brief: briefText(issue, description),
    attachments: description.attachments,
    conversation: lines.join("\n\n").slice(-RECAP_CHARACTERS).toWellFormed(),
  };
}
