import type { Command } from "commander";
import { api } from "../../convex/_generated/api";
import { LIMITS } from "../../convex/domain/limits";
import { COLUMNS, type Column, columnOf, parseStatus } from "../../convex/domain/status";
import { type Account, signIn } from "../account";
import { wholeNumber } from "../input";
import { JSON_FLAG, type JsonOption, show, table, warn } from "../output";
import { type Card, cardJson } from "./view";

interface Options extends JsonOption {
  project?: string;
  status?: string;
  limit: number;
}

export function defineList(issue: Command): void {
  issue
    .command("list")
    .description("list issues in the board's order")
    .option("--project <key>", "only this project's")
    .option("--status <status>", "only those with this status")
    .option("--limit <number>", "the most to list", wholeNumber(1, 1_000_000), 1000)
    .option(...JSON_FLAG)
    .action(list);
}

async function* cardsIn(
  { client, scope }: Account,
  columns: readonly Column[],
  project?: string,
): AsyncGenerator<Card> {
  const page = (column: Column, cursor: string | null) =>
    client.query(api.issues.column, {
      ...scope,
      column,
      project,
      paginationOpts: { cursor, numItems: LIMITS.pageSize },
    });
  for (const first of await Promise.all(
    columns.map(async (column) => ({ column, result: await page(column, null) })),
  )) {
    for (let { result } = first; ; result = await page(first.column, result.continueCursor)) {
      yield* result.page;
      if (result.isDone) break;
    }
  }
}

async function list(options: Options): Promise<void> {
  const status = options.status && parseStatus(options.status);
  const account = await signIn();
  const cards: Card[] = [];
  for await (const card of cardsIn(account, status ? [columnOf(status)] : COLUMNS, options.project)) {
    if (status && card.status !== status) continue;
    if (cards.length === options.limit) {
      warn(`These are the first ${options.limit}. Raise --limit for more.`);
      break;
    }
    cards.push(card);
  }
  const rows = cards.map((card) => [card.key, card.status, card.agent, card.title]);
  show(
    options,
    cards.map((card) => cardJson(account, card)),
    table(rows) || "No issues.",
  );
}
