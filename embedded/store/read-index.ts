import type { Key } from "../values/keys";
import { INDEX_PREFIX_BYTES } from "./catalog";
import type { Change, Range } from "./ranges";

/**
 * Finds the readers that a write touches. Ranges are filed under their index and the fields that they hold equal, so a
 * written key costs at most one lookup per field, however many readers there are elsewhere.
 */
export class ReadIndex<Reader> {
  private readonly byIndex = new Map<Key, Map<Key, Map<Range, Reader>>>();

  add(reader: Reader, ranges: Range[]): void {
    for (const range of ranges) {
      const byPrefix = within(this.byIndex, indexOf(range));
      within(byPrefix, range.prefix).set(range, reader);
    }
  }

  remove(ranges: Range[]): void {
    for (const range of ranges) {
      const byPrefix = this.byIndex.get(indexOf(range));
      const filed = byPrefix?.get(range.prefix);
      if (filed?.delete(range) && filed.size === 0) byPrefix?.delete(range.prefix);
    }
  }

  touchedBy({ keys }: Change): Set<Reader> {
    const touched = new Set<Reader>();
    for (const parts of keys) {
      const byPrefix = this.byIndex.get(parts[0] ?? "");
      if (!byPrefix?.size) continue;
      const key = parts.join("");
      let length = 0;
      for (const part of parts) {
        length += part.length;
        byPrefix.get(key.slice(0, length))?.forEach((reader, { start, end }) => {
          if (start <= key && key < end) touched.add(reader);
        });
      }
    }
    return touched;
  }
}

const indexOf = ({ prefix }: Range): Key => prefix.slice(0, INDEX_PREFIX_BYTES);

function within<Inner, Value>(outer: Map<Key, Map<Inner, Value>>, key: Key): Map<Inner, Value> {
  let inner = outer.get(key);
  if (!inner) {
    inner = new Map();
    outer.set(key, inner);
  }
  return inner;
}
