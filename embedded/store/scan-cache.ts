import { BOUNDS } from "../limits";
import type { Change, Range, Row } from "./ranges";
import { ReadIndex } from "./read-index";

interface Entry {
  name: string;
  range: Range;
  rows: Row[];
  bytes: number;
}

/** What holding an entry costs, beside its rows. */
const OVERHEAD_BYTES = 1000;

/**
 * The results of small scans, until a write touches their range. Nearly every call starts by reading the same few
 * documents to check its caller, and a trip to SQLite costs many times as much as this lookup.
 */
export class ScanCache {
  private readonly entries = new Map<string, Entry>();
  private readonly readers = new ReadIndex<Entry>();
  private bytes = 0;

  get(name: string): readonly Row[] | undefined {
    return this.entries.get(name)?.rows;
  }

  /** Call with a name that it does not hold. */
  set(name: string, range: Range, rows: Row[]): void {
    const bytes = rows.reduce((sum, { json }) => sum + json.length, OVERHEAD_BYTES);
    if (bytes > BOUNDS.scanCache.entryBytes) return;
    if (this.bytes + bytes > BOUNDS.scanCache.bytes) this.clear();
    const entry = { name, range: { ...range }, rows, bytes };
    this.entries.set(name, entry);
    this.readers.add(entry, [entry.range]);
    this.bytes += bytes;
  }

  forget(change: Change): void {
    if (this.entries.size > 0) for (const entry of this.readers.touchedBy(change)) this.remove(entry);
  }

  clear(): void {
    for (const entry of this.entries.values()) this.remove(entry);
  }

  private remove({ name, range, bytes }: Entry): void {
    this.entries.delete(name);
    this.readers.remove([range]);
    this.bytes -= bytes;
  }
}
