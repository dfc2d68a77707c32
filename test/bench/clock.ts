/** Milliseconds on the system's monotonic clock, which every process on the machine shares. */
export const now = () => Number(process.hrtime.bigint() / 1000n) / 1000;

/** A word that carries a time through a transcript. */
export const stamp = (name: string) => `${name}-${Math.round(now() * 1000)} `;

export const timesIn = (text: string, name: string) =>
  [...text.matchAll(new RegExp(`\\b${name}-(\\d+) `, "g"))].map(([, microseconds]) => Number(microseconds) / 1000);

export async function timed(work: () => unknown) {
  const start = now();
  await work();
  return now() - start;
}

/** One after another. */
export async function repeat<T>(count: number, take: (index: number) => T | Promise<T>) {
  const results: T[] = [];
  for (let index = 0; index < count; index++) results.push(await take(index));
  return results;
}

/** Keeps to the schedule, so that a slow receiver does not slow the sender and hide its own delay. */
export async function paced(count: number, everyMs: number, act: (index: number) => unknown) {
  const start = now();
  for (let index = 0; index < count; index++) {
    const wait = start + index * everyMs - now();
    if (wait > 0) await new Promise((resolve) => setTimeout(resolve, wait));
    await act(index);
  }
}
