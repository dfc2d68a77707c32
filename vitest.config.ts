import { availableParallelism } from "node:os";
import { defineConfig, type TestProjectInlineConfiguration } from "vitest/config";
import { keepScratchFilesInMemory } from "./scripts/scratch-files.ts";

keepScratchFilesInMemory();

type Options = NonNullable<TestProjectInlineConfiguration["test"]>;

const usual: Options = { testTimeout: 90_000, sequence: { groupOrder: 1 } };

function suite(name: string, options: Options = {}): TestProjectInlineConfiguration {
  return { test: { name, include: [`test/${name}/**/*.test.ts`], ...usual, ...options } };
}

/** For suites that drive the built product through real processes. */
const built: Options = {
  globalSetup: "test/support/build.ts",
  testTimeout: 200_000,
  hookTimeout: 120_000,
  // These tests keep their state in processes and folders of their own, so a worker loads the stand-ins only once.
  isolate: false,
};

/** For suites that run the backend on `convex-test`. */
const backend: Options = {
  // Each test makes its own deployment, and loading the functions takes longer than most files' tests.
  isolate: false,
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
      suite("embedded", { isolate: false }),
      suite("host", { isolate: false, setupFiles: "test/host/setup.ts" }),
      suite("support", { isolate: false }),
      suite("e2e", built),
      suite("scenarios", built),
      suite("agents", built),
      suite("deploy", built),
      suite("package", { testTimeout: 600_000 }),
    ],
  },
});
