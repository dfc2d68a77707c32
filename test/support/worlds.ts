import { afterAll, beforeAll, onTestFinished } from "vitest";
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
