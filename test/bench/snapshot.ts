import { createWriteStream, rmSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { ZipFile } from "yazl";
import { Archive } from "../../embedded/snapshot/archive";
import { documentsEntry, toLine } from "../../embedded/snapshot/format";
import type { Rig } from "./rig";

export type Tables = Record<string, Record<string, unknown>[]>;

function* linesOf(documents: Iterable<unknown>) {
  for (const document of documents) yield Buffer.from(`${toLine(JSON.stringify(document))}\n`);
}

/** Exports the server's data, replaces the tables that `edit` returns, and starts the server on the result. */
export async function editData(rig: Rig, edit: (tables: Tables) => Record<string, Iterable<unknown>>) {
  const [before, after] = [join(rig.dir, "before.zip"), join(rig.dir, "after.zip")];
  await rig.owner.close();
  await rig.stopServer();
  await rig.cli("export", before);

  const archive = await Archive.open(before);
  const entries = new Map<string, Buffer>();
  for (const name of archive.names) entries.set(name, await buffer(archive.bytes(name)));
  archive.close();
  const tables: Tables = {};
  for (const [name, bytes] of entries) {
    const [table] = name.split("/");
    if (name === documentsEntry(table)) tables[table] = (`${bytes}`.match(/.+/g) ?? []).map((line) => JSON.parse(line));
  }

  const zip = new ZipFile();
  for (const [table, documents] of Object.entries(edit(tables))) {
    entries.delete(documentsEntry(table));
    zip.addReadStream(Readable.from(linesOf(documents)), documentsEntry(table), { compress: false });
  }
  for (const [name, bytes] of entries) zip.addBuffer(bytes, name);
  zip.end();
  await pipeline(zip.outputStream, createWriteStream(after));

  await rig.cli("import", after, "--replace");
  rmSync(after);
  await rig.startServer();
  rig.owner = await rig.anotherSocket();
}
