import { createWriteStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { openPromise } from "yauzl";
import { ZipFile } from "yazl";

/** A zip's entries by name, one character a byte. */
export async function readZip(file: string) {
  const entries: Record<string, string> = {};
  const zip = await openPromise(file);
  for await (const entry of zip.eachEntry()) {
    entries[entry.fileName] = (await buffer(await zip.openReadStreamPromise(entry))).toString("latin1");
  }
  return entries;
}

/** By default uncompressed, so that a test can find and damage a byte. */
export async function writeZip(file: string, entries: Record<string, string | undefined>, compress = false) {
  const zip = new ZipFile();
  for (const [name, text] of Object.entries(entries)) {
    if (text !== undefined) zip.addBuffer(Buffer.from(text, "latin1"), name, { compress });
  }
  zip.end();
  await pipeline(zip.outputStream, createWriteStream(file));
  return file;
}
