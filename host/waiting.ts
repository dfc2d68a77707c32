/** Settles as `promise` does, or rejects with the signal's reason if that comes first. */
export function unlessAborted<Result>(promise: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort, { once: true });
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

/** Resolves to undefined if `promise` takes longer than this. */
export async function within<Result>(ms: number, promise: Promise<Result>): Promise<Result | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>((resolve) => {
    timer = setTimeout(resolve, Math.max(0, ms), undefined);
  });
  return Promise.race([promise, late]).finally(() => clearTimeout(timer));
}

/** Runs jobs one at a time, in order. */
export class Turns {
  private last: Promise<unknown> = Promise.resolve();

  take<Result>(job: () => Promise<Result>): Promise<Result> {
    const result = this.last.then(job);
    this.last = result.catch(() => {});
    return result;
  }
}

/** The same, for each key on its own. */
export class Locks {
  private readonly held = new Map<string, { turns: Turns; jobs: number }>();

  isTaken(key: string): boolean {
    return this.held.has(key);
  }

  take<Result>(key: string, job: () => Promise<Result>): Promise<Result> {
    const lock = this.held.get(key) ?? { turns: new Turns(), jobs: 0 };
    this.held.set(key, lock);
    lock.jobs++;
    return lock.turns.take(job).finally(() => --lock.jobs === 0 && this.held.delete(key));
  }
}
