import { convexToJson, type JSONValue, jsonToConvex } from "convex/values";

export const TABLES = "_tables";
export const documentsEntry = (table: string): string => `${table}/documents.jsonl`;
export const encodingEntry = (table: string): string => `${table}/generated_schema.jsonl`;
/** Names the encoding in which `1` is a bigint and `1.0` a number. */
export const UNIFORM = '"uniform"';

/** This runtime's one addition to Convex's format. Convex ignores it, and its own snapshots have none. */
export const MANIFEST = "manifest.json";
export const SNAPSHOT_FORMAT = 1;

export interface Manifest {
  format: number;
  /** The release that last wrote the data, and the timestamp of its last commit. */
  release: string;
  ts: string;
  /** Whatever the exporter wanted its importer to know. */
  label: string;
}

const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const NUMBER = String.raw`-?\d[\d.eE+-]*`;
/** Strings are matched too, so that what is inside them is left alone. */
const TOKEN = new RegExp(String.raw`\{"\$integer":${STRING}\}|${STRING}|${NUMBER}`, "g");
const WHOLE = /^-?\d+$/;

/** A stored document as a line of a snapshot. */
export function toLine(json: string): string {
  return json.replace(TOKEN, (token) => {
    if (token.startsWith("{")) return String(jsonToConvex(JSON.parse(token)));
    return WHOLE.test(token) ? `${token}.0` : token;
  });
}

/** Throws if the line is not a value that Convex would take. */
export function fromLine(line: string): JSONValue {
  const wire = line.replace(TOKEN, (token) => {
    if (token.startsWith("{") || token.startsWith('"')) return token;
    const isBigint = WHOLE.test(token) && BigInt.asIntN(64, BigInt(token)) === BigInt(token);
    return JSON.stringify(convexToJson(isBigint ? BigInt(token) : JSON.parse(token)));
  });
  return convexToJson(jsonToConvex(JSON.parse(wire)));
}
