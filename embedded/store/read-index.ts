import type { Key } from "../values/keys";
import type { Change, Range } from "./ranges";

/**
 * Finds the readers that a write touches. Ranges are filed under their index and the fields that they hold equal, so a
 * written key costs one lookup per field, however many readers there are elsewhere.
 */
export class ReadIndex<Reader> {
  private readonly byPrefix = new Map<Key, Map<Range, Reader>>();

  add(reader: Reader, ranges: Range[]): void {
    for (const range of ranges) {
      const filed = this.byPrefix.get(range.prefix) ?? new Map<Range, Reader>();
      this.byPrefix.set(range.prefix, filed.set(range, reader));
    }
  }

  remove(ranges: Range[]): void {
    for (const range of ranges) {
      const filed = this.byPrefix.get(range.prefix);
      if (filed?.delete(range) && filed.size === 0) this.byPrefix.delete(range.prefix);
    }
  }

  /** A reader that is removed during the iteration is not yielded again. */
  *touchedBy({ keys }: Change): Generator<Reader> {
    for (const parts of keys) {
      const key = parts.join("");
      let length = 0;
      for (const part of parts) {
        length += part.length;
        for (const [{ start, end }, reader] of this.byPrefix.get(key.slice(0, length)) ?? []) {
          if (start <= key && key < end) yield reader;
        }
      }
    }
  }
}
