import { Accessibility, type DragEndEvent, type DragOverEvent, type DragStartEvent } from "@dnd-kit/dom";
import { DragDropProvider, DragOverlay, KeyboardSensor, PointerSensor } from "@dnd-kit/react";
import { type ReactNode, useState } from "react";
import { COLUMNS, type Column, statusLabel } from "../../convex/domain/status";
import type { Card } from "../backend/types";
import { IconButton } from "../ui/button";
import { COLUMN_STATUS, StatusIcon } from "../ui/status-icon";
import { BoardColumn } from "./board-column";
import { CardFace, type OnMove } from "./card";
import { type Drop, dropOn } from "./moves";

const SENSORS = [
  // A pointer drags the card by any part, its link included; the keyboard uses its handle.
  PointerSensor.configure({
    activatorElements: ({ element }) => [element],
    preventActivation: ({ target }) => (target as Element).closest("[aria-haspopup]") !== null,
  }),
  KeyboardSensor.configure({
    offset: {
      y: 0,
      get x() {
        return document.querySelector("[data-column]")?.clientWidth ?? 0;
      },
    },
  }),
];

type Operation = DragOverEvent["operation"];

const columnUnder = ({ target }: Operation): Column | undefined => COLUMNS.find((column) => column === target?.id);

function dropOf(operation: Operation): Drop | undefined {
  const [column, card] = [columnUnder(operation), operation.source?.data.card];
  return column && card && dropOn(column, card);
}

/** What a screen reader says. */
const ANNOUNCEMENTS = Accessibility.configure({
  announcements: {
    dragstart: ({ operation }: DragStartEvent) => `Picked up ${operation.source?.id}.`,
    dragover({ operation }: DragOverEvent) {
      const column = columnUnder(operation);
      return column && `${operation.source?.id} is over ${statusLabel(column)}. ${dropOf(operation)?.hint ?? ""}`;
    },
    dragend: ({ operation, canceled }: DragEndEvent) =>
      `${operation.source?.id} ${!canceled && dropOf(operation)?.to ? "was moved" : "stays where it was"}.`,
  },
});

/** A phone shows one column at a time, and what needs a person is three swipes away. */
function ColumnJumps(): ReactNode {
  const jumpTo = (column: Column): void =>
    document.querySelector(`[data-column=${column}]`)?.scrollIntoView({ inline: "center", block: "nearest" });
  return (
    <nav aria-label="Columns" className="flex gap-1.5 px-3 pt-2 sm:hidden">
      {COLUMNS.map((column) => (
        <IconButton
          key={column}
          look="secondary"
          label={`Go to ${statusLabel(column)}`}
          className="h-9 flex-1"
          onClick={() => jumpTo(column)}
        >
          <StatusIcon status={COLUMN_STATUS[column]} />
        </IconButton>
      ))}
    </nav>
  );
}

export function Board({ project, onMove }: { project: string | undefined; onMove: OnMove }): ReactNode {
  const [dragged, setDragged] = useState<Card>();
  return (
    <DragDropProvider
      sensors={SENSORS}
      plugins={(defaults) => [...defaults, ANNOUNCEMENTS]}
      onDragStart={({ operation }) => setDragged(operation.source?.data.card)}
      onDragEnd={({ operation, canceled }) => {
        setDragged(undefined);
        const to = dropOf(operation)?.to;
        if (dragged && to && !canceled) onMove(dragged, to);
      }}
    >
      <ColumnJumps />
      <div className="grid min-h-0 flex-1 auto-cols-[82vw] grid-flow-col grid-rows-1 overflow-x-auto px-2 py-3 sm:auto-cols-[minmax(13rem,1fr)] sm:px-3">
        {COLUMNS.map((column) => (
          <BoardColumn
            key={column}
            column={column}
            project={project}
            drop={dragged && dropOn(column, dragged)}
            onMove={onMove}
          />
        ))}
      </div>
      <DragOverlay dropAnimation={null}>
        {dragged && (
          <div inert className="panel rotate-1 border-edge shadow-float">
            <CardFace card={dragged} />
          </div>
        )}
      </DragOverlay>
    </DragDropProvider>
  );
}
