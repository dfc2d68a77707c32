import type { JSONValue } from "convex/values";
import { isObject } from "../values/json";

export type QueryChange =
  | { type: "Add"; queryId: number; udfPath: string; args: [JSONValue]; journal?: string | null }
  | { type: "Remove"; queryId: number };

export interface FunctionRequest {
  type: "Mutation" | "Action";
  requestId: number;
  udfPath: string;
  args: [JSONValue];
}

export type ClientMessage =
  | { type: "Connect"; sessionId: string; maxObservedTimestamp?: string | null }
  | { type: "Authenticate"; tokenType: string; value?: string; baseVersion: number }
  | { type: "ModifyQuerySet"; baseVersion: number; newVersion: number; modifications: QueryChange[] }
  | FunctionRequest
  | { type: "Event" };

/** A client broke the protocol. It is told so, and does not reconnect. */
export class ProtocolError extends Error {}

type Check = (value: unknown) => boolean;
type Shapes = Record<string, Record<string, Check>>;

const count: Check = (value) => Number.isSafeInteger(value) && Number(value) >= 0;
const text: Check = (value) => typeof value === "string";
const name: Check = (value) => typeof value === "string" && /^[ -~]{1,1024}$/.test(value);
const timestamp: Check = (value) => typeof value === "string" && Buffer.from(value, "base64").length === 8;
const absent: Check = (value) => value === undefined || value === null;
const optional =
  (check: Check): Check =>
  (value) =>
    absent(value) || check(value);

const CALL = {
  udfPath: name,
  args: (value: unknown) => Array.isArray(value) && value.length === 1,
  componentPath: absent,
};
const QUERY_CHANGES: Shapes = { Add: { queryId: count, journal: optional(text), ...CALL }, Remove: { queryId: count } };
const MESSAGES: Shapes = {
  Connect: { sessionId: name, maxObservedTimestamp: optional(timestamp) },
  Authenticate: { tokenType: name, value: optional(text), baseVersion: count },
  ModifyQuerySet: {
    baseVersion: count,
    newVersion: count,
    modifications: (value) => Array.isArray(value) && value.every((change) => fits(QUERY_CHANGES, change)),
  },
  Mutation: { requestId: count, ...CALL },
  Action: { requestId: count, ...CALL },
  Event: {},
};

function fits(shapes: Shapes, value: unknown): boolean {
  if (!isObject(value) || typeof value.type !== "string" || !Object.hasOwn(shapes, value.type)) return false;
  return Object.entries(shapes[value.type] ?? {}).every(([field, check]) => check(value[field]));
}

export function parseMessage(frame: string): ClientMessage {
  let message: unknown;
  try {
    message = JSON.parse(frame);
  } catch {
    throw new ProtocolError("The message is not valid JSON.");
  }
  if (!fits(MESSAGES, message)) throw new ProtocolError("The message is not one of the sync protocol's.");
  return message as ClientMessage;
}

export function encodeTs(ts: bigint): string {
  const bytes = Buffer.allocUnsafe(8);
  bytes.writeBigUInt64LE(ts);
  return bytes.toString("base64");
}

export function decodeTs(encoded: string): bigint {
  return Buffer.from(encoded, "base64").readBigUInt64LE();
}
