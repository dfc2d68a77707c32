import { ConvexError, type JSONValue, jsonToConvex } from "convex/values";

// Bundled in the place of the `convex` package's syscall.js, which writes every argument and answer as JSON text for a
// runtime outside the isolate. Here both sides share a heap, and the package copies documents on the way in and out.

declare const Convex: Record<"syscall" | "asyncSyscall", (op: string, args: unknown) => unknown>;

export function performSyscall(op: string, args: unknown): unknown {
  return Convex.syscall(op, args);
}

export function performJsSyscall(op: string, args: unknown): unknown {
  return Convex.asyncSyscall(op, args);
}

/** Every caller awaits it, so an answer that is ready needs no promise. */
export function performAsyncSyscall(op: string, args: unknown): unknown {
  try {
    const answer = Convex.asyncSyscall(op, args);
    return answer instanceof Promise ? answer.catch(rethrow) : answer;
  } catch (error) {
    return rethrow(error);
  }
}

/** As the function would see it on Convex. */
function rethrow(error: unknown): never {
  const { message, data } = error as { message: string; data?: JSONValue };
  throw data === undefined ? new Error(message) : Object.assign(new ConvexError(message), { data: jsonToConvex(data) });
}
