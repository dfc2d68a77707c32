import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";

const root = join(import.meta.dirname, "../..");

/** Global set-up for the suites that drive the built product. Each test run gets a build of its own. */
export default function build() {
  if (process.env.SLIPWAY_TEST_BUILD) return () => {};
  mkdirSync(join(root, ".cache"), { recursive: true });
  const folder = mkdtempSync(join(root, ".cache", "build-"));
  // Test runners set NODE_ENV to "test", which would build the web app for development.
  execaSync("tsx", ["scripts/build.ts", folder], {
    cwd: root,
    preferLocal: true,
    env: { NODE_ENV: "production" },
    stdio: "inherit",
  });
  process.env.SLIPWAY_TEST_BUILD = folder;
  return () => rmSync(folder, { recursive: true, force: true });
}
