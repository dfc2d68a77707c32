import path from "node:path";
import { isBusy, Sqlite } from "./sqlite";

/**
 * Takes one of a data folder's locks and returns the function that gives it back, or nothing if it is held. "writer"
 * belongs to the one backend, and "files" keeps a sweep from removing contents that an export still needs. A lock is
 * an empty SQLite database, since Node has no other lock that the system gives back after a crash.
 */
export function tryLock(dataDir: string, name: "writer" | "files"): (() => void) | undefined {
  try {
    const sql = new Sqlite(path.join(dataDir, `${name}.lock`), "PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE;");
    return () => sql.close();
  } catch (error) {
    if (isBusy(error)) return undefined;
    throw error;
  }
}
