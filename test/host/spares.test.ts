import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Spares } from "../../host/spares/pool";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function startPool() {
  const watching = new Map<string, (settings: string | null) => void>();
  const onUpdate = (_query, { project }, heard) => {
    watching.set(project, heard);
    return () => watching.delete(project);
  };
  const pool = new Spares({ backend: { client: { onUpdate } }, log() {}, discarded() {} });
  const keep = (project: string, { most = 2, prepare = async () => {}, ready = true } = {}) => {
    const spare = { recipe: { project }, ready, prepare, discard: vi.fn(async () => {}) };
    pool.keep(spare, most);
    return spare;
  };
  return { pool, keep, watching };
}

test("the project that was active longest ago gives up its spare to make room", () => {
  const { pool, keep, watching } = startPool();
  const [a, b, c] = [keep("A"), keep("B"), keep("C")];
  expect(a.discard).toHaveBeenCalledOnce();
  expect([...watching.keys()]).toEqual(["B", "C"]);
  expect([a, b, c].map(({ recipe }) => pool.take(recipe))).toEqual([undefined, b, c]);
});

test("a spare expires after half an hour, unless it was taken", () => {
  const { pool, keep } = startPool();
  const [taken, unused] = [keep("A"), keep("B")];
  vi.advanceTimersByTime(29 * 60_000);
  expect(pool.take(taken.recipe)).toBe(taken);
  vi.advanceTimersByTime(60_000);
  expect(unused.discard).toHaveBeenCalledOnce();
  expect(taken.discard).not.toHaveBeenCalled();
});

test("one that is not ready, or was made another way, is not handed out", () => {
  const { pool, keep } = startPool();
  keep("A", { ready: false });
  keep("B");
  expect(pool.take({ project: "A" })).toBeUndefined();
  expect(pool.take({ project: "B", baseBranch: "next" })).toBeUndefined();
});

test("one that cannot be prepared, or whose host may no longer take its project, is discarded", async () => {
  const { keep, watching } = startPool();
  const [broken, barred] = [keep("A", { prepare: () => Promise.reject(new Error("It failed.")) }), keep("B")];
  watching.get("B")?.(null);
  await vi.advanceTimersByTimeAsync(0);
  for (const { discard } of [broken, barred]) expect(discard).toHaveBeenCalledOnce();
});
