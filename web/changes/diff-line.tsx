import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { type Highlight, renderPieces } from "../markdown/code";
import { classes } from "../ui/classes";
import { piecesOf } from "./colours";
import { type Line, shortened } from "./patch";

export function DiffStat({ additions, deletions }: { additions: number; deletions: number }): ReactNode {
  return (
    <span className="flex shrink-0 gap-1.5 font-mono text-xs font-normal">
      {additions > 0 && <span className="text-good">+{additions}</span>}
      {deletions > 0 && <span className="text-bad">−{deletions}</span>}
    </span>
  );
}

const KINDS = {
  added: { sign: "+", tint: "bg-good/10" },
  removed: { sign: "−", tint: "bg-bad/10" },
  context: { sign: "", tint: "" },
};

interface DiffLineProps {
  file: { path: string; lines: Line[] };
  index: number;
  highlight: Highlight | undefined;
  selected?: boolean;
  onComment?(): void;
}

export function DiffLine({ file, index, highlight, selected, onComment }: DiffLineProps): ReactNode {
  const line = file.lines[index];
  if (!line) return null;
  if (line.kind === "hunk") {
    return <div className="bg-wash px-3 font-mono text-xs/6 wrap-anywhere text-muted">{shortened(line.text)}</div>;
  }
  const { sign, tint } = KINDS[line.kind];
  const gutterClass = "relative flex shrink-0 items-start text-right text-muted select-none";
  const numbers = (
    <>
      <span className="w-10 pr-1 max-sm:hidden">{line.before}</span>
      <span className="w-10 pr-1">{line.after}</span>
      <span className="w-6 text-center">{sign}</span>
    </>
  );
  const pieces = highlight && piecesOf(highlight, file.path, file.lines, index);
  const number = line.after ?? line.before;
  return (
    <div className={classes("group flex font-mono text-xs/5", selected ? "bg-accent/15" : tint)}>
      {onComment && number ? (
        <button
          type="button"
          aria-label={`Comment on ${line.after ? "line" : "removed line"} ${number}`}
          className={classes(gutterClass, "-outline-offset-2")}
          onClick={onComment}
        >
          {numbers}
          <Plus className="absolute top-0.5 right-1 hidden size-4 rounded-sm bg-accent p-0.5 text-on-accent group-hover:block" />
        </button>
      ) : (
        <span className={gutterClass}>{numbers}</span>
      )}
      <code className="min-w-0 flex-1 pr-3 wrap-anywhere whitespace-pre-wrap [tab-size:4]">
        {pieces ? renderPieces(pieces) : shortened(line.text)}
      </code>
    </div>
  );
}
