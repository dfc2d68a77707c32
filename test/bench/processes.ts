import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { until } from "../support/machine";

/** Empty for a process that has just ended. */
function proc(path: string) {
  try {
    return readFileSync(`/proc/${path}`, "latin1");
  } catch {
    return "";
  }
}

/** A process and all its descendants, with the clock ticks of processor time that each has used. */
function treeOf(root: number) {
  const all = readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => {
      const fields = proc(`${pid}/stat`).split(") ").at(-1).split(" ").map(Number);
      return { pid: Number(pid), parent: fields[1], ticks: fields[11] + fields[12] };
    });
  const tree = all.filter(({ pid }) => pid === root);
  for (const { pid } of tree) tree.push(...all.filter(({ parent }) => parent === pid));
  return tree;
}

export function residentMb(root: number) {
  const kilobytes = treeOf(root).map(({ pid }) => Number(/VmRSS:\s*(\d+)/.exec(proc(`${pid}/status`))?.[1] ?? 0));
  return kilobytes.reduce((sum, each) => sum + each) / 1024;
}

/** Resolves once the same processes have used a tick at most in `ms`, so whatever they were preparing is done. */
export function untilQuiet(root: number, ms = 300) {
  return until(
    async () => {
      const before = new Map(treeOf(root).map(({ pid, ticks }) => [pid, ticks]));
      await delay(ms);
      const after = treeOf(root);
      return (
        after.length === before.size && after.reduce((sum, { pid, ticks }) => sum + ticks - before.get(pid), 0) <= 1
      );
    },
    () => "Slipway never came to rest.",
    180_000,
  );
}
