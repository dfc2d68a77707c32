import { availableParallelism } from "node:os";
import { defineConfig, type TestProjectInlineConfiguration } from "vitest/config";
import { keepScratchFilesInMemory } from "./scripts/scratch-files.ts";

keepScratchFilesInMemory();

type Options = NonNullable<TestProjectInlineConfiguration["test"]>;

const usual: Options = {
  testTimeout: 90_000,
  // A worker loads the functions and the stand-ins once for all its files, so a test undoes whatever it stubs.
  isolate: false,
  sequence: { groupOrder: 1 },
};

function suite(name: string, options: Options = {}): TestProjectInlineConfiguration {
  return { test: { name, include: [`test/${name}/**/*.test.ts`], ...usual, ...options } };
}

/** For suites that drive the built product through real processes. */
const built: Options = { globalSetup: "test/support/build.ts", testTimeout: 200_000, hookTimeout: 120_000 };

/** For suites that run the backend on `convex-test`. */
const backend: Options = {
  setupFiles: "test/backend/setup.ts",
  // Each read of a document makes garbage, which a large young heap collects less often.
  execArgv: ["--min-semi-space-size=64", "--max-semi-space-size=64", "--single-threaded-gc"],
  // They never wait, so they run first and with a worker for each core. Each further worker would only warm up anew.
  maxWorkers: availableParallelism(),
  sequence: { groupOrder: 0 },
};

export default defineConfig({
  test: {
    // Many of these tests wait on other processes, so there are more workers than cores.
    maxWorkers: availableParallelism() + 2,
    projects: [
      suite("backend", backend),
      suite("line", { ...backend, testTimeout: 300_000 }),
      suite("embedded"),
      suite("host", { setupFiles: "test/host/setup.ts" }),
      suite("support"),
      suite("e2e", built),
      suite("scenarios", built),
      suite("agents", built),
      suite("deploy", built),
      suite("package", { testTimeout: 600_000 }),
    ],
  },
});
