import { v } from "convex/values";
import { internal } from "../_generated/api";
import { internalAction, internalMutation, internalQuery, type QueryCtx } from "../_generated/server";
import type { Errand } from "../domain/github";
import { accessTo } from "../model/connections";
import { recentMerges } from "../model/readings/repository";
import { type Result, storeResult, vResult } from "../model/readings/result";
import { load } from "../model/rows";
import { isOwn, workOf } from "../model/state";
import { memoryOf, type Watch } from "../model/watches";
import { attempt, heed, repositoryClient } from "./access";
import { explainFailure, TroubleError } from "./client";
import { Reader } from "./reader";
import { readRepository } from "./readRepository";
import { readPull, readSource } from "./readSubjects";

// The one way that GitHub's state comes in: `briefing`, then `read`, then `store`.

const ticket = { watchId: v.id("watches"), turn: v.number() };

async function briefOn(ctx: QueryCtx, { subject }: Watch) {
  switch (subject.kind) {
    case "pull": {
      const row = await load(ctx, subject.id);
      const [issue, work] = await Promise.all([load(ctx, row.issueId), workOf(ctx, row.issueId)]);
      const { ignoredChecks } = await load(ctx, issue.projectId);
      return { kind: subject.kind, row, listens: isOwn(row, work), ignoredChecks };
    }
    case "source":
      return { kind: subject.kind, row: await load(ctx, subject.id) };
    case "repository":
      return { kind: subject.kind, id: subject.id, merges: await recentMerges(ctx, await load(ctx, subject.id)) };
  }
}
type Brief = Awaited<ReturnType<typeof briefOn>>;

export const briefing = internalQuery({
  args: ticket,
  handler: async (ctx, { watchId, turn }) => {
    const watch = await ctx.db.get(watchId);
    if (watch?.turn !== turn) return null;
    const { name, apiUrl } = await load(ctx, watch.repository);
    return {
      apiUrl,
      access: await accessTo(ctx, watch.workspaceId, name),
      brief: await briefOn(ctx, watch),
      memory: (await memoryOf(ctx, watch))?.json,
      errand: watch.errands[0],
    };
  },
});

function readFacts(reader: Reader, brief: Brief): Promise<NonNullable<Result["facts"]>> {
  if (brief.kind === "pull") return readPull(reader, brief);
  return brief.kind === "source" ? readSource(reader, brief.row) : readRepository(reader, brief.id, brief.merges);
}

function send(reader: Reader, number: number, errand: Errand): Promise<unknown> {
  switch (errand.kind) {
    case "rerun":
      return reader.send("POST", `/actions/runs/${errand.runId}/rerun-failed-jobs`);
    case "rerequest":
      return reader.send("POST", `/pulls/${number}/requested_reviewers`, { reviewers: [errand.login] });
    case "reply": {
      const path = errand.threadId
        ? `/pulls/${number}/comments/${errand.threadId}/replies`
        : `/issues/${number}/comments`;
      return reader.send("POST", path, { body: errand.body });
    }
  }
}

/** One for each read, after the comments have shown whether an earlier try got through. Undefined means try again. */
async function runErrand(reader: Reader, number: number, errand: Errand): Promise<Result["errand"]> {
  const { key } = errand;
  try {
    if (!reader.seen.has(`reply/${key}`)) await send(reader, number, errand);
    return { key };
  } catch (error) {
    const trouble = explainFailure(error);
    if (!trouble.passing && trouble.status !== 401) return { key, refusal: trouble.text };
    reader.trouble = trouble;
    return undefined;
  }
}

export const read = internalAction({
  args: ticket,
  handler: async (ctx, args): Promise<void> => {
    const found = await ctx.runQuery(internal.github.sync.briefing, args);
    if (!found) return;
    const { access, brief, errand } = found;
    const outcome = await attempt(ctx, access, async (connection): Promise<Result> => {
      if (connection.apiUrl !== found.apiUrl) {
        throw new TroubleError({
          text: `This is on ${found.apiUrl}, and Slipway is connected to ${connection.apiUrl}.`,
          passing: false,
        });
      }
      const reader = new Reader(await repositoryClient(ctx, access, connection), access.repository, found.memory);
      const facts = await readFacts(reader, brief);
      const closed = facts.kind === "pull" && !facts.open;
      const done =
        errand && brief.kind !== "repository" && !closed
          ? await runErrand(reader, brief.row.number, errand)
          : undefined;
      const trouble = reader.trouble && (await heed(ctx, access, reader.trouble));
      return { facts, errand: done, trouble, memory: reader.memory(), cost: reader.requests };
    });
    const result = "value" in outcome ? outcome.value : { ...outcome, cost: 0 };
    await ctx.runMutation(internal.github.sync.store, { ...args, result });
  },
});

export const store = internalMutation({
  args: { ...ticket, result: vResult },
  handler: async (ctx, { watchId, turn, result }): Promise<void> => {
    const watch = await ctx.db.get(watchId);
    if (watch?.turn === turn && watch.reading) await storeResult(ctx, { ...watch, reading: watch.reading }, result);
  },
});
