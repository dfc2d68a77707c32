import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as vite from "vite";
import { bundleFunctions } from "../embedded/bundle";
import { buildCli } from "./cli";
import { writeConvexProject } from "./convex-project";
import { ROOT } from "./sources";

/** Builds the CLI with its host and runtime, the backend's functions, and the web app, into one folder. */
export async function buildProduct(outdir: string): Promise<void> {
  rmSync(outdir, { recursive: true, force: true });
  const [functions] = await Promise.all([
    bundleFunctions(join(ROOT, "convex")),
    buildCli(ROOT, outdir),
    vite.build({ configFile: join(ROOT, "vite.config.ts"), logLevel: "warn", build: { outDir: join(outdir, "web") } }),
  ]);
  writeFileSync(join(outdir, "functions.js"), functions);
  writeConvexProject(join(outdir, "backend"));
}
