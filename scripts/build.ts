import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { isCurrent, ROOT, STAMP, sourceDigest } from "./sources";

const outdir = resolve(ROOT, process.argv[2] ?? "dist");
if (!isCurrent(outdir)) {
  const digest = sourceDigest();
  // Test runners set it to "test", which would build the web app for development.
  process.env.NODE_ENV = "production";
  await (await import("./product")).buildProduct(outdir);
  writeFileSync(join(outdir, STAMP), digest);
}
