import type { Doc, Id } from "../_generated/dataModel";
import type { MutationCtx, QueryCtx } from "../_generated/server";
import { type Entry, ROWS_PER_ENTRY, type Row, TAIL_ROWS, TranscriptFold } from "../domain/transcript";

type TranscriptId = Id<"transcripts">;
type StoredRow = Doc<"transcriptRows">;

function lastRow(ctx: QueryCtx, transcriptId: TranscriptId): Promise<StoredRow | null> {
  return ctx.db
    .query("transcriptRows")
    .withIndex("by_seq", (q) => q.eq("transcriptId", transcriptId))
    .order("desc")
    .first();
}

async function lastSeq(ctx: QueryCtx, transcriptId: TranscriptId): Promise<number> {
  return (await lastRow(ctx, transcriptId))?.seq ?? 0;
}

function rowsOfEntry(ctx: QueryCtx, transcriptId: TranscriptId, key: string) {
  return ctx.db.query("transcriptRows").withIndex("by_key", (q) => q.eq("transcriptId", transcriptId).eq("key", key));
}

/** Writes an entry's whole state, in the place of whatever it held before. This is also what compacts a message. */
export async function putEntry(ctx: MutationCtx, transcriptId: TranscriptId, key: string, entry: Entry): Promise<void> {
  const seq = (await lastSeq(ctx, transcriptId)) + 1;
  const old = await rowsOfEntry(ctx, transcriptId, key).take(2 * ROWS_PER_ENTRY);
  for (const row of old) await ctx.db.delete(row._id);
  const [first] = old;
  const at = first && "at" in first.content ? first.content.at : Date.now();
  await ctx.db.insert("transcriptRows", {
    transcriptId,
    key,
    seq,
    position: first?.position ?? seq,
    content: { entry, at },
  });
}

export async function extendEntry(
  ctx: MutationCtx,
  transcriptId: TranscriptId,
  key: string,
  more: string,
): Promise<void> {
  const last = await lastRow(ctx, transcriptId);
  const latest = last?.key === key ? last : await rowsOfEntry(ctx, transcriptId, key).order("desc").first();
  if (!last || !latest) return;
  const seq = last.seq + 1;
  await ctx.db.insert("transcriptRows", { transcriptId, key, seq, position: latest.position, content: { more } });
}

const PAGE_ENTRIES = 60;
const PAGE_CHARACTERS = 400_000;

function toRow({ seq, position, content }: StoredRow): Row {
  return { seq, position, ...content };
}

const sizeOf = (row: StoredRow): number => JSON.stringify(row.content).length;

export async function rowsAfter(ctx: QueryCtx, transcriptId: TranscriptId, after: number): Promise<Row[]> {
  const rows: Row[] = [];
  let size = 0;
  for await (const row of ctx.db
    .query("transcriptRows")
    .withIndex("by_seq", (q) => q.eq("transcriptId", transcriptId).gt("seq", after))) {
    rows.push(toRow(row));
    size += sizeOf(row);
    if (rows.length === TAIL_ROWS || size > PAGE_CHARACTERS) break;
  }
  return rows;
}

export interface Page {
  rows: Row[];
  /** The position of the page's first entry, or 0 when nothing comes before it. */
  start: number;
}

/** Takes whole entries until a page is full. `next` is the position of the first one that it left. */
async function takePage(stored: AsyncIterable<StoredRow>): Promise<{ rows: Row[]; next?: number }> {
  const rows: Row[] = [];
  let [entries, size] = [0, 0];
  for await (const row of stored) {
    if (row.position !== rows.at(-1)?.position) {
      if (entries === PAGE_ENTRIES || size > PAGE_CHARACTERS || rows.length > TAIL_ROWS)
        return { rows, next: row.position };
      entries++;
    }
    rows.push(toRow(row));
    size += sizeOf(row);
  }
  return { rows };
}

/** The whole entries that come last before a position. */
export async function pageBefore(ctx: QueryCtx, transcriptId: TranscriptId, before: number): Promise<Page> {
  const { rows, next } = await takePage(
    ctx.db
      .query("transcriptRows")
      .withIndex("by_position", (q) => q.eq("transcriptId", transcriptId).lt("position", before))
      .order("desc"),
  );
  return { rows, start: next === undefined ? 0 : (rows.at(-1)?.position ?? before) };
}

/** The whole entries from a position on. The next page starts at `next`, if there is one. */
export async function pageFrom(ctx: QueryCtx, transcriptId: TranscriptId, from: number) {
  const page = await takePage(
    ctx.db
      .query("transcriptRows")
      .withIndex("by_position", (q) => q.eq("transcriptId", transcriptId).gte("position", from)),
  );
  return { ...page, cursor: await lastSeq(ctx, transcriptId) };
}

/** `cursor` is where to follow the transcript from. */
export async function lastPage(ctx: QueryCtx, transcriptId: TranscriptId): Promise<Page & { cursor: number }> {
  const cursor = await lastSeq(ctx, transcriptId);
  return { ...(await pageBefore(ctx, transcriptId, cursor + 1)), cursor };
}

const RECENT_PAGES = 10;

/** The last several hundred entries, oldest first. */
export async function recentEntries(ctx: QueryCtx, transcriptId: TranscriptId): Promise<Entry[]> {
  const fold = new TranscriptFold();
  let page: Page = await lastPage(ctx, transcriptId);
  for (let count = 1; ; count++) {
    fold.add(page.rows);
    if (page.start === 0 || count === RECENT_PAGES) break;
    page = await pageBefore(ctx, transcriptId, page.start);
  }
  return fold.entries().map(({ entry }) => entry);
}
