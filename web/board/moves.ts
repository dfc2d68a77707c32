import type { OptimisticLocalStore } from "convex/browser";
import { api } from "../../convex/_generated/api";
import type { Id } from "../../convex/_generated/dataModel";
import { type Column, columnOf, type ManualStatus } from "../../convex/domain/status";
import { convex } from "../backend/client";
import type { Card } from "../backend/types";

/** What dropping a card on a column does. With no `to`, the hint says why it does nothing. */
export interface Drop {
  to?: ManualStatus;
  hint: string;
}

const DROPS: Record<Column, Drop> = {
  draft: { to: "draft", hint: "Drop to stop work and keep it as a draft" },
  todo: { to: "todo", hint: "Drop to start a run" },
  "in-progress": { hint: "Issues come here when a host claims them from Todo" },
  "needs-you": { hint: "Issues come here when an agent needs a person" },
  review: { hint: "Issues come here when their pull request opens" },
  done: { to: "completed", hint: "Drop to complete it" },
};

export function dropOn(column: Column, card: Card): Drop | undefined {
  if (column === card.column) return undefined;
  const underWay = card.runStatus === "running" || card.runStatus === "queued";
  return column === "todo" && underWay ? { hint: "A run is under way already" } : DROPS[column];
}

function showMove(store: OptimisticLocalStore, card: Card, to: ManualStatus): void {
  // An open pull request or a run under way outranks Todo, so the card will stay where it is.
  const outranked = card.pullRequests.some(({ state }) => state === "open") || !dropOn("todo", card)?.to;
  if (to === "todo" && outranked) return;
  const moved = { ...card, status: to, column: columnOf(to), reason: undefined, heldUntil: undefined };
  for (const { args, value } of store.getAllQueries(api.issues.column)) {
    if (!value) continue;
    const inProject = !args.project || card.key.startsWith(`${args.project.toUpperCase()}-`);
    const arrives = args.column === moved.column && args.paginationOpts.cursor === null && inProject;
    const others = value.page.filter(({ _id }) => _id !== card._id);
    store.setQuery(api.issues.column, args, { ...value, page: arrives ? [moved, ...others] : others });
  }
}

/** Shows the move at once. Convex takes it back if it is refused. */
export async function moveCard(workspaceId: Id<"workspaces">, card: Card, to: ManualStatus): Promise<void> {
  await convex.mutation(
    api.issues.move,
    { workspaceId, issue: card.key, to },
    { optimisticUpdate: (store) => showMove(store, card, to) },
  );
}
