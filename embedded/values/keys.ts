import type { JSONValue } from "convex/values";
import { type JsonObject, kindOf, wrappedBytes } from "./json";

/**
 * Bytes, one per character, that sort as Convex sorts the values they encode: with `<` in JavaScript and as blobs in
 * SQLite. Keys can be concatenated, since each starts with a tag below 0xff and marks its own end.
 */
export type Key = string;

const TAG = {
  missing: "\x01",
  null: "\x02",
  bigint: "\x03",
  number: "\x04",
  boolean: "\x05",
  string: "\x06",
  bytes: "\x07",
  array: "\x08",
  object: "\x09",
} as const;
const END = "\x00";
const PRINTABLE_ASCII = /^[ -~]*$/;
const scratch = Buffer.alloc(8);

export function encodeKey(value: JSONValue | undefined): Key {
  if (value === undefined) return TAG.missing;
  const kind = kindOf(value);
  switch (kind) {
    case "null":
      return TAG.null;
    case "boolean":
      return TAG.boolean + (value ? "1" : "0");
    case "bigint":
    case "number":
      return TAG[kind] + encodeNumeric(value, kind);
    case "string": {
      const text = value as string;
      return TAG.string + (PRINTABLE_ASCII.test(text) ? text : escapeEnd(Buffer.from(text))) + END;
    }
    case "bytes":
      return TAG.bytes + escapeEnd(wrappedBytes(value)) + END;
    case "array":
      return TAG.array + (value as JSONValue[]).map(encodeKey).join("") + END;
    case "object": {
      const object = value as JsonObject;
      const names = Object.keys(object).sort();
      return TAG.object + names.map((name) => encodeKey(name) + encodeKey(object[name])).join("") + END;
    }
  }
}

/** Sorts after every key that continues `prefix` with more values, and before any greater prefix. */
export function after(prefix: Key): Key {
  return `${prefix}\xff`;
}

/** Big-endian with the sign bit flipped. Negative floats flip every bit, which gives IEEE total order. */
function encodeNumeric(value: JSONValue, kind: "bigint" | "number"): Key {
  if (typeof value === "number") scratch.writeDoubleBE(value);
  else wrappedBytes(value).reverse().copy(scratch);
  const high = scratch.readInt32BE(0);
  const negativeFloat = kind === "number" && high < 0;
  scratch.writeInt32BE(negativeFloat ? ~high : high ^ (1 << 31), 0);
  if (negativeFloat) scratch.writeInt32BE(~scratch.readInt32BE(4), 4);
  return scratch.toString("latin1");
}

function escapeEnd(bytes: Buffer): Key {
  return bytes.toString("latin1").replaceAll(END, `${END}\xff`);
}
