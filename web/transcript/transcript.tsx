import { ArrowDown, MessagesSquare } from "lucide-react";
import { type ReactNode, useCallback, useEffect, useMemo, useState, useSyncExternalStore } from "react";
import { Virtualizer } from "virtua";
import type { Id } from "../../convex/_generated/dataModel";
import type { PlacedEntry } from "../../convex/domain/transcript";
import { Button } from "../ui/button";
import { ScrollBox } from "../ui/scroll-box";
import { EmptyState, Loading, Refusal, Spinner } from "../ui/states";
import { useWorkspace } from "../workspace/workspace";
import { EntryView } from "./entry";
import { type FeedState, TranscriptFeed } from "./feed";
import type { Replies } from "./replies";
import { useFollowEnd } from "./use-follow-end";

const LOAD_EARLIER_PX = 600;

interface TranscriptProps {
  transcriptId: Id<"transcripts">;
  /** When the run that is under way was claimed. No older entry can still be in progress. */
  liveSince?: number;
  /** Left out when the transcript is only to be read. */
  replies?: Replies;
  /** What is going on now, shown after the last entry. */
  activity?: string;
}

export function Transcript({ transcriptId, ...props }: TranscriptProps): ReactNode {
  const { workspaceId } = useWorkspace();
  const feed = useMemo(() => new TranscriptFeed({ workspaceId, transcriptId }), [workspaceId, transcriptId]);
  const { entries, error, ...state } = useSyncExternalStore(feed.subscribe, feed.getState);
  if (error) return <Refusal className="m-4" error={`${error} Reload the page to try again.`} />;
  if (!entries) return <Loading>Opening the transcript…</Loading>;
  if (entries.length === 0) {
    return (
      <EmptyState icon={<MessagesSquare />} title="No conversation yet">
        Once the issue is started, the agent's work appears here as it happens.
      </EmptyState>
    );
  }
  return <Entries key={transcriptId} entries={entries} loadEarlier={feed.loadEarlier} {...state} {...props} />;
}

type EntriesProps = Omit<TranscriptProps, "transcriptId"> &
  Pick<FeedState, "hasEarlier" | "prepended"> & { entries: PlacedEntry[]; loadEarlier(): void };

function Entries({
  entries,
  hasEarlier,
  prepended,
  loadEarlier,
  liveSince,
  replies,
  activity,
}: EntriesProps): ReactNode {
  const { scroller, content, following, resume } = useFollowEnd();
  // Kept here, since an entry that scrolls out of sight is unmounted.
  const [unfolded, setUnfolded] = useState<Record<number, boolean>>({});
  const toggle = useCallback(
    (position: number, open: boolean) => setUnfolded((now) => ({ ...now, [position]: open })),
    [],
  );

  // A page of a few entries may not fill the view, and then there is no scrolling to ask for more.
  useEffect(() => {
    if (hasEarlier && entries.length < 30) loadEarlier();
  }, [hasEarlier, entries.length, loadEarlier]);

  return (
    <div className="relative flex min-h-0 flex-1 flex-col">
      <ScrollBox ref={scroller} label="Transcript" className="min-h-0 flex-1 [overflow-anchor:none]">
        <div ref={content} className="mx-auto max-w-4xl px-4 sm:px-6">
          <div className="flex h-4 justify-center pt-1 text-muted">{hasEarlier && <Spinner />}</div>
          <Virtualizer
            data={entries}
            scrollRef={scroller}
            startMargin={16}
            shift={prepended}
            onScroll={(offset) => offset < LOAD_EARLIER_PX && loadEarlier()}
          >
            {(placed) => (
              <EntryView
                key={placed.position}
                placed={placed}
                live={liveSince !== undefined && placed.at >= Math.floor(liveSince)}
                unfolded={unfolded[placed.position]}
                onToggle={toggle}
                replies={replies}
              />
            )}
          </Virtualizer>
          <div role="status" className="flex h-10 items-center gap-2 text-muted">
            {activity && <span className="mx-1 size-1.5 animate-pulse rounded-full bg-accent ring-3 ring-accent/20" />}
            {activity}
          </div>
        </div>
      </ScrollBox>
      {!following && (
        <Button className="absolute bottom-3 left-1/2 -translate-x-1/2 rounded-full shadow-float" onClick={resume}>
          <ArrowDown /> Jump to latest
        </Button>
      )}
    </div>
  );
}
