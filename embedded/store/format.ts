import { mkdirSync } from "node:fs";
import path from "node:path";
import { messageOf } from "../errors";
import { Sqlite } from "./sqlite";

/** Raise this with any change to the tables below, or to the encoding of keys. */
const FORMAT_VERSION = 1;

const TABLES = `
  -- One row: the latest commit's timestamp, and the key behind cursors and upload tokens.
  CREATE TABLE state (ts TEXT NOT NULL, secret TEXT NOT NULL);
  INSERT INTO state VALUES ('0', hex(randomblob(32)));

  -- "validator" is the one that the table's documents were last checked against.
  CREATE TABLE tables (name TEXT PRIMARY KEY, number INTEGER NOT NULL UNIQUE, validator TEXT);
  CREATE TABLE documents (rowid INTEGER PRIMARY KEY, size INTEGER NOT NULL, json TEXT NOT NULL);

  -- All indexes share one b-tree. A key is its index's prefix, then the indexed values.
  -- A search index has a row in "indexes", and an FTS5 table that is named after its prefix.
  CREATE TABLE indexes (prefix BLOB PRIMARY KEY) WITHOUT ROWID;
  CREATE TABLE entries (key BLOB PRIMARY KEY, document INTEGER NOT NULL) WITHOUT ROWID;

  -- Results of socket mutations, for clients that send one again.
  CREATE TABLE mutations (request TEXT NOT NULL UNIQUE, time INTEGER NOT NULL, ts TEXT NOT NULL, result TEXT NOT NULL);
  CREATE TABLE crons (name TEXT PRIMARY KEY, schedule TEXT NOT NULL, next INTEGER NOT NULL);

  -- A file with no id in _storage is either still arriving or due for removal.
  CREATE TABLE files (uuid TEXT PRIMARY KEY, id TEXT UNIQUE);`;

/** Opens the database in `dataDir`, creating both if need be. */
export function openDatabase(dataDir: string): Sqlite {
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const sql = lock(dataDir);
  try {
    const version = sql.all<{ user_version: number }>("PRAGMA user_version")[0]?.user_version ?? 0;
    if (version > FORMAT_VERSION) {
      throw new Error(
        `The data in ${dataDir} was written by a newer release (format ${version}; this one reads ${FORMAT_VERSION}). ` +
          "Upgrade, or use another data folder.",
      );
    }
    if (version === 0) sql.exec(`BEGIN; ${TABLES} PRAGMA user_version = ${FORMAT_VERSION}; COMMIT;`);
    return sql;
  } catch (error) {
    sql.close();
    throw error;
  }
}

function lock(dataDir: string): Sqlite {
  const file = path.join(dataDir, "database.sqlite");
  try {
    return new Sqlite(file);
  } catch (cause) {
    const message =
      (cause as { code?: string }).code === "SQLITE_BUSY"
        ? `The data in ${dataDir} is in use by another process. Stop that one, or use another data folder.`
        : `Could not open ${file}: ${messageOf(cause)}. Check the disk and the file's permissions, or restore a backup.`;
    throw new Error(message, { cause });
  }
}
