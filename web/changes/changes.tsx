import { ChevronRight, FileDiff as FileDiffIcon, Files } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import type { Id } from "../../convex/_generated/dataModel";
import { errorMessage } from "../../convex/domain/refusal";
import type { Changes as Summary } from "../../convex/domain/report";
import { DownloadButton } from "../attachments/attachment-list";
import { fetchFile } from "../backend/files";
import type { Issue } from "../backend/types";
import { Button, buttonClass } from "../ui/button";
import { classes } from "../ui/classes";
import { Menu } from "../ui/menu";
import type { MenuItem } from "../ui/menu-popup";
import { ScrollBox } from "../ui/scroll-box";
import { EmptyState, Loading } from "../ui/states";
import { useDraft } from "../ui/use-draft";
import { count } from "../ui/words";
import { useWorkspace } from "../workspace/workspace";
import { DiffLine, DiffStat } from "./diff-line";
import { type Comment, LineComment } from "./line-comment";
import { type FileDiff, type Line, parseGitDiff, shortened } from "./patch";

export function Changes({ issue }: { issue: Issue }): ReactNode {
  if (issue.changes?.files) return <LoadedChanges issue={issue} summary={issue.changes} />;
  return (
    <EmptyState icon={<FileDiffIcon />} title="No changes yet">
      When the agent ends a turn, everything that it has changed appears here.
    </EmptyState>
  );
}

function LoadedChanges({ issue, summary }: { issue: Issue; summary: Summary }): ReactNode {
  const { files, error, retry } = usePatch(summary.patchId);
  if (error) {
    return (
      <EmptyState title="Could not load the changes" action={<Button onClick={retry}>Try again</Button>}>
        {error}
      </EmptyState>
    );
  }
  return files ? <Diff issue={issue} summary={summary} files={files} /> : <Loading>Loading the changes…</Loading>;
}

/** The last diff stays in view while a newer one loads. */
function usePatch(patchId: Id<"files">): { files?: FileDiff[]; error?: string; retry(): void } {
  const { workspaceId } = useWorkspace();
  const [files, setFiles] = useState<FileDiff[]>();
  const [failure, setFailure] = useState<{ patchId: Id<"files">; message: string }>();
  const error = failure?.patchId === patchId ? failure.message : undefined;
  useEffect(() => {
    if (error) return undefined;
    let wanted = true;
    fetchFile(workspaceId, patchId)
      .then((blob) => blob.text())
      .then((text) => wanted && setFiles(parseGitDiff(text)))
      .catch((cause: unknown) => wanted && setFailure({ patchId, message: errorMessage(cause) }));
    return () => {
      wanted = false;
    };
  }, [workspaceId, patchId, error]);
  return { files, error, retry: () => setFailure(undefined) };
}

/** With no line, the file's heading. */
type DiffRow = { file: FileDiff; line?: Line };

const MOST_FILES_IN_MENU = 300;

function Diff({ issue, summary, files }: { issue: Issue; summary: Summary; files: FileDiff[] }): ReactNode {
  const { isMember } = useWorkspace();
  const list = useRef<VirtualizerHandle>(null);
  const [folded, setFolded] = useState<string[]>([]);
  const [comment, setComment] = useDraft<Comment | null>(`comment:${issue._id}`, null);
  const canComment = isMember && issue.status !== "draft";
  const rows = useMemo(
    () =>
      files.flatMap((file): DiffRow[] =>
        folded.includes(file.path) ? [{ file }] : [{ file }, ...file.lines.map((line) => ({ file, line }))],
      ),
    [files, folded],
  );

  function renderRow({ file, line }: DiffRow): ReactNode {
    const { path } = file;
    if (!line) {
      const open = !folded.includes(path);
      const toggle = (): void => setFolded(open ? [...folded, path] : folded.filter((each) => each !== path));
      return <FileHeading file={file} open={open} onToggle={toggle} />;
    }
    const place = { path, line: { ...line, text: shortened(line.text) } };
    const selected = comment?.path === path && comment.line.before === line.before && comment.line.after === line.after;
    const start = (): void => setComment((now) => ({ ...place, text: now?.text ?? "" }));
    return <DiffLine line={line} selected={selected} onComment={canComment ? start : undefined} />;
  }

  const jumpTo = (file: FileDiff): MenuItem => ({
    label: file.path,
    onSelect: () => list.current?.scrollToIndex(rows.findIndex((row) => row.file === file)),
  });
  return (
    <>
      <div className="flex shrink-0 items-center gap-3 border-b px-4 py-2 sm:px-6">
        <Menu
          label="Go to a file"
          groups={() => [files.slice(0, MOST_FILES_IN_MENU).map(jumpTo)]}
          className={buttonClass()}
        >
          <Files /> {count(summary.files, "file")}
        </Menu>
        <DiffStat {...summary} />
        <p className="flex-1 truncate text-xs text-muted">
          {canComment && <span className="max-md:hidden">Press a line's number to comment on it.</span>}
        </p>
        <DownloadButton id={summary.patchId} name={`${issue.key}.patch`}>
          Patch
        </DownloadButton>
      </div>
      <ScrollBox label="Diff" className="min-h-0 flex-1 [overflow-anchor:none]">
        <Virtualizer ref={list} data={rows} itemSize={20}>
          {(row) => <div>{renderRow(row)}</div>}
        </Virtualizer>
      </ScrollBox>
      {comment && canComment && (
        <LineComment issue={issue.key} comment={comment} onChange={(next) => setComment(() => next)} />
      )}
    </>
  );
}

function FileHeading({ file, open, onToggle }: { file: FileDiff; open: boolean; onToggle(): void }): ReactNode {
  return (
    <button
      type="button"
      aria-expanded={open}
      className="-mt-px flex h-9 w-full items-center gap-2 border-y bg-canvas px-4 text-left -outline-offset-2 sm:px-6"
      onClick={onToggle}
    >
      <ChevronRight className={classes("text-muted", open && "rotate-90")} />
      <span className="truncate font-mono text-xs font-medium">{file.path}</span>
      {file.note && <span className="chip shrink-0 truncate">{file.note}</span>}
      <span className="flex-1" />
      <DiffStat {...file} />
    </button>
  );
}
