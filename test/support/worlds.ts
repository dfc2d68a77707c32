import { afterAll, beforeAll, onTestFinished, type TestContext, vi } from "vitest";
import { probeConfinement } from "../../host/sandbox/confinement";
import { SHARED_DEPLOYMENT } from "./deployment";
import { startWorld, type World, type WorldOptions } from "./world";

/** A world for the current test alone. */
export async function ownWorld(options?: WorldOptions) {
  const world = await startWorld(options);
  onTestFinished(world.close);
  return world;
}

/** One world for the tests of a file or group, which can be used once they run. */
export function sharedWorld(options?: WorldOptions) {
  const world = {} as World;
  beforeAll(async () => {
    Object.assign(world, await startWorld(options));
  });
  afterAll(() => world.close?.());
  return world;
}

/** A shared world for concurrent tests. A run mostly waits, so more go at once than there are cores. */
export function busyWorld(options: WorldOptions = {}) {
  vi.setConfig({ maxConcurrency: 12 });
  return sharedWorld({ ...options, startArgs: ["--concurrency", "24", ...(options.startArgs ?? [])] });
}

/** Whether to run the tests that need a sandbox. With SLIPWAY_TEST_SANDBOX=1, having none is a failure. */
export async function hasSandbox() {
  const confinement = await probeConfinement(false);
  if (confinement.kind === "asking" && process.env.SLIPWAY_TEST_SANDBOX === "1") {
    throw new Error(`SLIPWAY_TEST_SANDBOX is set, but ${confinement.reason}`);
  }
  return confinement.kind === "sandbox";
}

/** Skips a test of `slipway start` or its files when the suite is pointed at a running deployment. */
export function needsOwnServer({ skip }: TestContext) {
  skip(Boolean(SHARED_DEPLOYMENT), "The backend is not this test's own.");
}
