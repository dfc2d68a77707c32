import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { execa } from "execa";

/** Long enough to see the card in Testing. */
const RUNNER_START_MS = 4000;

/** The sample repository's CI, which runs the tests of each pushed commit. */
export async function runTests(files: Record<string, string>) {
  await delay(RUNNER_START_MS);
  const cwd = mkdtempSync(join(tmpdir(), "slipway-demo-ci-"));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), content);
  }
  const options = { cwd, all: true, reject: false, extendEnv: false } as const;
  const { failed, all } = await execa(process.execPath, ["--test", "--test-reporter=spec"], options);
  rmSync(cwd, { recursive: true });
  return { passed: !failed, log: all };
}
