import { useDroppable } from "@dnd-kit/react";
import { usePaginatedQuery } from "convex/react";
import { Ban, Plus } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import { api } from "../../convex/_generated/api";
import { type Column, statusLabel } from "../../convex/domain/status";
import { Button, IconButton } from "../ui/button";
import { classes } from "../ui/classes";
import { Loading } from "../ui/states";
import { COLUMN_STATUS, StatusIcon } from "../ui/status-icon";
import { useNewIssue } from "../workspace/shell";
import { useWorkspace } from "../workspace/workspace";
import { BoardCard, type OnMove } from "./card";
import type { Drop } from "./moves";

const PAGE_SIZE = 30;

const WHEN_EMPTY: Record<Column, string> = {
  draft: "Issues that are still being written.",
  todo: "Move a draft here to start it.",
  "in-progress": "Agents at work appear here.",
  "needs-you": "Nothing is waiting for a person.",
  review: "Open pull requests appear here.",
  done: "Merged and closed issues end here.",
};

interface BoardColumnProps {
  column: Column;
  project: string | undefined;
  /** Set while a card from another column is being dragged. */
  drop: Drop | undefined;
  onMove: OnMove;
}

export function BoardColumn({ column, project, drop, onMove }: BoardColumnProps): ReactNode {
  const { workspaceId } = useWorkspace();
  const newIssue = useNewIssue();
  const { ref, isDropTarget } = useDroppable({ id: column });
  const list = useRef<VirtualizerHandle>(null);
  const { results, status, loadMore } = usePaginatedQuery(
    api.issues.column,
    { workspaceId, column, project },
    { initialNumItems: PAGE_SIZE },
  );

  function loadNearEnd(offset: number): void {
    const { scrollSize = 0, viewportSize = 0 } = list.current ?? {};
    if (status === "CanLoadMore" && offset + 2 * viewportSize > scrollSize) loadMore(PAGE_SIZE);
  }

  return (
    <section ref={ref} data-column={column} aria-label={statusLabel(column)} className="flex min-w-0 px-1">
      <div className="relative flex min-w-0 flex-1 flex-col rounded-xl bg-wash/60">
        <header className="flex h-10 shrink-0 items-center gap-2 pr-1.5 pl-3.5">
          <StatusIcon status={COLUMN_STATUS[column]} />
          <h2 className="font-medium">{statusLabel(column)}</h2>
          <span className="flex-1 text-muted tabular-nums">
            {results.length > 0 && `${results.length}${status === "Exhausted" ? "" : "+"}`}
          </span>
          {column === "draft" && newIssue && (
            <IconButton label="Write an issue" onClick={newIssue}>
              <Plus />
            </IconButton>
          )}
        </header>
        <div className="min-h-0 flex-1 overflow-y-auto px-1.5 [overflow-anchor:none]">
          <Virtualizer ref={list} as="ul" item="li" data={results} onScroll={loadNearEnd}>
            {(card) => <BoardCard key={card._id} card={card} onMove={onMove} />}
          </Virtualizer>
          {status === "LoadingFirstPage" && <Loading />}
          {status === "Exhausted" && results.length === 0 && (
            <p className="px-2 text-xs text-muted">
              {column === "draft" && newIssue ? "Press C, or the plus, to write an issue." : WHEN_EMPTY[column]}
            </p>
          )}
          {status === "CanLoadMore" && (
            <Button look="ghost" className="mb-1.5 w-full" onClick={() => loadMore(PAGE_SIZE)}>
              Show more
            </Button>
          )}
        </div>
        {drop && <DropHint drop={drop} over={isDropTarget} />}
      </div>
    </section>
  );
}

function DropHint({ drop, over }: { drop: Drop; over: boolean }): ReactNode {
  return (
    <div
      className={classes(
        "absolute inset-0 top-10 flex flex-col items-center gap-2 rounded-xl px-5 pt-24 text-center text-balance backdrop-blur-sm",
        drop.to ? "border border-accent font-medium text-accent" : "bg-canvas/80 text-muted",
        drop.to && (over ? "bg-surface/95 ring-2 ring-accent/30" : "border-dashed bg-canvas/80"),
      )}
    >
      {drop.to ? <StatusIcon status={drop.to} /> : <Ban />}
      {drop.hint}
    </div>
  );
}
