import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

export { type Playbook, type Step, script } from "./steps";

/**
 * Bundles the scripted ACP agent into one file that needs nothing but Node, and resolves to its path.
 *
 *     node <file> [--playbook FILE] [--no-steering] [--no-resume] [--signed-out] [--hang-at-start]
 *
 * On each prompt it runs the last `script(...)` block, else the playbook's first matching rule, else it echoes.
 */
export async function buildScriptedAgent(outDir: string): Promise<string> {
  const outfile = join(outDir, "scripted-agent.mjs");
  await build({
    entryPoints: [fileURLToPath(new URL("main.ts", import.meta.url))],
    outfile,
    bundle: true,
    minify: true,
    platform: "node",
    format: "esm",
    target: "node20",
    // The MCP client has CommonJS dependencies, which require Node's own modules.
    banner: { js: 'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);' },
  });
  return outfile;
}
