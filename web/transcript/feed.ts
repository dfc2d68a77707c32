import { api } from "../../convex/_generated/api";
import type { Id } from "../../convex/_generated/dataModel";
import { errorMessage } from "../../convex/domain/refusal";
import { nextCursor, type PlacedEntry, TranscriptFold } from "../../convex/domain/transcript";
import { convex } from "../backend/client";

export interface FeedState {
  /** Undefined until the first page has arrived. */
  entries?: PlacedEntry[];
  hasEarlier: boolean;
  /** Whether the last change put entries in front, which the list must absorb without moving. */
  prepended: boolean;
  error?: string;
}

/** One transcript as an external store for React: its newest page, its live tail, and earlier pages on request. */
export class TranscriptFeed {
  private state: FeedState = { hasEarlier: false, prepended: false };
  private readonly fold = new TranscriptFold();
  private start = 0;
  private loadingEarlier = false;
  private onChange?: () => void;
  private stopFollowing?: () => void;

  constructor(private readonly args: { workspaceId: Id<"workspaces">; transcriptId: Id<"transcripts"> }) {}

  readonly getState = (): FeedState => this.state;

  readonly subscribe = (onChange: () => void): (() => void) => {
    let wanted = true;
    this.onChange = onChange;
    convex.query(api.conversation.latest, this.args).then(({ rows, start, cursor }) => {
      if (!wanted) return;
      this.start = start;
      this.fold.add(rows);
      this.show(false);
      this.follow(cursor);
    }, this.fail);
    return () => {
      wanted = false;
      this.stopFollowing?.();
      this.stopFollowing = undefined;
    };
  };

  readonly loadEarlier = (): void => {
    if (this.loadingEarlier || this.start === 0) return;
    this.loadingEarlier = true;
    convex.query(api.conversation.earlier, { ...this.args, before: this.start }).then(({ rows, start }) => {
      this.loadingEarlier = false;
      this.start = start;
      this.fold.add(rows);
      this.show(true);
    }, this.fail);
  };

  private follow(after: number): void {
    const watch = convex.watchQuery(api.conversation.tail, { ...this.args, after });
    const read = (): void => {
      try {
        const rows = watch.localQueryResult() ?? [];
        if (this.fold.add(rows).length > 0) this.show(false);
        const next = nextCursor(after, rows);
        if (next !== after) this.follow(next);
      } catch (error) {
        this.fail(error);
      }
    };
    const stopPrevious = this.stopFollowing;
    this.stopFollowing = watch.onUpdate(read);
    stopPrevious?.();
    // Another view of this transcript may hold the result already, and then no update announces it.
    read();
  }

  private show(prepended: boolean): void {
    this.state = { entries: this.fold.entries(this.start), hasEarlier: this.start > 0, prepended };
    this.onChange?.();
  }

  private readonly fail = (error: unknown): void => {
    this.state = { ...this.state, error: errorMessage(error) };
    this.onChange?.();
  };
}
