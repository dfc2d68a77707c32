import { type ReactNode, useMemo } from "react";
import { inOrder } from "../ui/in-order";
import { ScrollBox } from "../ui/scroll-box";
import { count } from "../ui/words";
import { DiffLine } from "./diff-line";
import { parseFileDiff } from "./patch";

const MOST_LINES = 400;

/** One edit, as a tool call shows it. */
export function InlineDiff({ path, patch }: { path: string; patch: string }): ReactNode {
  const { lines } = useMemo(() => parseFileDiff(patch), [patch]);
  return (
    <div>
      <div className="truncate border-b px-3 py-1.5 font-mono text-xs text-muted">{path}</div>
      <ScrollBox label={`Edit to ${path}`} className="max-h-80 bg-surface">
        {inOrder(lines.slice(0, MOST_LINES), (line) => (
          <DiffLine line={line} />
        ))}
        {lines.length > MOST_LINES && (
          <p className="px-3 py-2 text-muted">See Changes for {count(lines.length - MOST_LINES, "more line")}.</p>
        )}
      </ScrollBox>
    </div>
  );
}
