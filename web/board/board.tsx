import { DragDropProvider, DragOverlay, KeyboardSensor, PointerSensor } from "@dnd-kit/react";
import { type ReactNode, useState } from "react";
import { COLUMNS } from "../../convex/domain/status";
import type { Card } from "../backend/types";
import { BoardColumn } from "./board-column";
import { CardFace, type OnMove } from "./card";
import { dropOn } from "./moves";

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

export function Board({ project, onMove }: { project: string | undefined; onMove: OnMove }): ReactNode {
  const [dragged, setDragged] = useState<Card>();
  return (
    <DragDropProvider
      sensors={SENSORS}
      onDragStart={({ operation }) => setDragged(operation.source?.data.card)}
      onDragEnd={({ operation, canceled }) => {
        setDragged(undefined);
        const column = COLUMNS.find((each) => each === operation.target?.id);
        const to = dragged && column && dropOn(column, dragged)?.to;
        if (to && !canceled) onMove(dragged, to);
      }}
    >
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
