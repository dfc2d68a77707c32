import { randomFillSync } from "node:crypto";

const ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz";
const RANDOM_BYTES = 14;
const DAY_BYTES = 2;
const CHECKSUM_BYTES = 2;
const MAX_LENGTH = 37;

/** Asking the system for each id's bytes would be a tenth of the cost of an insert. */
const pool = new Uint8Array(RANDOM_BYTES * 256);
let drawn = 0;

/** Validators meet the same few ids in every call. */
const decoded = new Map<string, number | undefined>();
const DECODED_IDS = 10_000;

/** Convex's own encoding, so that ids stay valid when the data moves there. */
export function newId(tableNumber: number): string {
  const day = Math.floor(Date.now() / 86_400_000);
  if (drawn === 0) randomFillSync(pool);
  const random = pool.subarray(drawn, drawn + RANDOM_BYTES);
  drawn = (drawn + RANDOM_BYTES) % pool.length;
  return encode([...varint(tableNumber), ...random, day >> 8, day & 0xff]);
}

/** The table number in a well-formed id. */
export function tableNumberOf(id: string): number | undefined {
  if (id.length > MAX_LENGTH) return undefined;
  if (!decoded.has(id)) {
    if (decoded.size >= DECODED_IDS) decoded.clear();
    decoded.set(id, decode(id));
  }
  return decoded.get(id);
}

function decode(id: string): number | undefined {
  const digits = Array.from(id, (char) => ALPHABET.indexOf(char));
  if (digits.includes(-1)) return undefined;
  const body = regroup(digits, 5, 8).slice(0, -CHECKSUM_BYTES);
  const head = body.slice(0, -(RANDOM_BYTES + DAY_BYTES));
  const number = head.reduceRight((sum, byte) => sum * 128 + (byte & 0x7f), 0);
  return varint(number).join() === head.join() && encode(body) === id ? number : undefined;
}

function varint(number: number): number[] {
  return number < 128 ? [number] : [(number % 128) | 0x80, ...varint(Math.floor(number / 128))];
}

function encode(body: number[]): string {
  let sum = 0;
  let sumOfSums = 0;
  for (const byte of body) {
    sum = (sum + byte) & 0xff;
    sumOfSums = (sumOfSums + sum) & 0xff;
  }
  // The zero byte supplies the bits that fill the last character.
  return regroup([...body, sum, sumOfSums, 0], 8, 5)
    .slice(0, Math.ceil(((body.length + CHECKSUM_BYTES) * 8) / 5))
    .map((digit) => ALPHABET[digit])
    .join("");
}

/** Reads `from`-bit groups as `to`-bit groups, dropping any bits left over. */
function regroup(groups: number[], from: number, to: number): number[] {
  const result: number[] = [];
  let pending = 0;
  let bits = 0;
  for (const group of groups) {
    pending = (pending << from) | group;
    for (bits += from; bits >= to; bits -= to) result.push((pending >> (bits - to)) & ((1 << to) - 1));
  }
  return result;
}
