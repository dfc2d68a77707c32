import { chmodSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as esbuild from "esbuild";
import * as vite from "vite";
import { bundleFunctions } from "../embedded/bundle";
import { writeConvexProject } from "./convex-project";
import { ROOT } from "./sources";

/** Builds the CLI with its host and runtime, the backend's functions, and the web app, into one folder. */
export async function buildProduct(outdir: string): Promise<void> {
  rmSync(outdir, { recursive: true, force: true });
  const [functions] = await Promise.all([
    bundleFunctions(join(ROOT, "convex")),
    esbuild.build({
      entryPoints: { slipway: join(ROOT, "cli/main.ts") },
      outdir,
      bundle: true,
      splitting: true,
      minifyWhitespace: true,
      minifySyntax: true,
      platform: "node",
      format: "esm",
      target: "node20",
      // The entry for Node loads a WebSocket library of its own, which would slow every command that needs none.
      alias: { "convex/browser": join(ROOT, "node_modules/convex/dist/esm/browser/index.js") },
      // libsql is native, and `open` runs a script that lies beside it.
      external: ["libsql", "open"],
      // Some dependencies are CommonJS, and require Node's own modules.
      banner: {
        js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
      },
    }),
    vite.build({ configFile: join(ROOT, "vite.config.ts"), logLevel: "warn", build: { outDir: join(outdir, "web") } }),
  ]);
  writeFileSync(join(outdir, "functions.js"), functions);
  writeConvexProject(join(outdir, "backend"));
  chmodSync(join(outdir, "slipway.js"), 0o755);
}
