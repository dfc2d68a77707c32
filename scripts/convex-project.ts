import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { filesIn, ROOT } from "./sources";

const IMPORTED_PACKAGE = /^(?:import|export|\}) .*from "((?:@[\w.-]+\/)?\w[\w.-]*)[^"]*";$/gm;

const read = (path: string): string => readFileSync(join(ROOT, path), "utf8");

/**
 * Writes what `slipway deploy` gives to the official CLI: `convex/` as it is, and a manifest of the packages that it
 * imports. npm takes their versions from the lockfile, and leaves the rest of it out.
 */
export function writeConvexProject(outdir: string): void {
  const { devDependencies, overrides } = JSON.parse(read("package.json"));
  const imported = filesIn("convex").flatMap((path) => [...read(path).matchAll(IMPORTED_PACKAGE)]);
  const dependencies = Object.fromEntries(imported.map(([, name = ""]) => [name, devDependencies[name]]));
  for (const path of ["convex", "package-lock.json"]) cpSync(join(ROOT, path), join(outdir, path), { recursive: true });
  const manifest = { name: "slipway-backend", private: true, type: "module", dependencies, overrides };
  writeFileSync(join(outdir, "package.json"), JSON.stringify(manifest, null, 2));
}
