import { setImmediate as nextTurn } from "node:timers/promises";
import { after } from "../values/keys";
import { validate } from "../values/validators";
import { Catalog, type Schema, type Table } from "./catalog";
import { keyParts, rangeOf, toBlob } from "./ranges";
import { SearchIndex } from "./search";
import type { Document, Store } from "./store";

const BATCH = 200;

/**
 * Brings the stored indexes in line with `schema`, and checks documents whose validator changed. Runs inside a
 * transaction; the caller installs the returned catalog once that commits.
 */
export async function migrate(store: Store, schema: Schema | undefined): Promise<Catalog> {
  const { sql } = store;
  const stored = sql.all<{ name: string; number: number; validator: string | null }>("SELECT * FROM tables");
  const prefixes = sql.all<{ prefix: ArrayBuffer }>("SELECT prefix FROM indexes");
  const unused = new Set(prefixes.map(({ prefix }) => Buffer.from(prefix).toString("latin1")));
  const catalog = new Catalog(stored, schema);

  for (const table of catalog.tables) {
    // Every insert fills the two built-in indexes, so only declared ones are ever built or dropped.
    const declared = [...table.indexes.values()].filter((index) => index.fields.length > 2);
    const missing = declared.filter((index) => !unused.delete(index.prefix));
    const missingSearch = [...table.searchIndexes.values()].filter((index) => !unused.delete(index.prefix));
    const added = [...missing, ...missingSearch];
    const validator = table.validator ? JSON.stringify(table.validator) : null;
    const previous = stored.find(({ name }) => name === table.name)?.validator;
    const check = validator === previous ? undefined : table.validator;

    for (const index of missingSearch) index.create(sql);
    if (check || added.length > 0) {
      await forEachDocument(store, table, (document, rowid) => {
        const { _id, _creationTime, ...fields } = document;
        if (check) validate(`The schema cannot change: document ${_id} in "${table.name}"`, check, fields, catalog);
        for (const index of missing) store.addEntry(keyParts(index, document).join(""), rowid);
        for (const index of missingSearch) index.update(sql, rowid, undefined, document);
      });
    }
    for (const { prefix } of added) sql.run("INSERT INTO indexes VALUES (?)", [toBlob(prefix)]);
    if (validator !== previous) sql.run("REPLACE INTO tables VALUES (?, ?, ?)", [table.name, table.number, validator]);
    table.recorded = true;
  }

  for (const prefix of unused) {
    sql.run("DELETE FROM entries WHERE key >= ? AND key < ?", [toBlob(prefix), toBlob(after(prefix))]);
    SearchIndex.drop(sql, prefix);
    sql.run("DELETE FROM indexes WHERE prefix = ?", [toBlob(prefix)]);
  }
  return catalog;
}

async function forEachDocument(store: Store, table: Table, visit: (document: Document, rowid: number) => void) {
  const range = rangeOf(table.index("by_creation_time"));
  for (;;) {
    const rows = store.scan(range, "asc", BATCH);
    for (const row of rows) {
      visit(JSON.parse(row.json), row.rowid);
      range.start = after(row.key);
    }
    if (rows.length < BATCH) return;
    // libsql frees memory only between turns of the event loop.
    await nextTurn();
  }
}
