import { STATUS_CODES } from "node:http";
import type { MiddlewareHandler } from "hono";
import { API_PATH } from "./state";

type RecordedRequest = {
  method: string;
  /** As in GitHub's documentation, such as `/repos/acme/api/pulls`; git's requests are under `/acme/api`. */
  path: string;
  query: Record<string, string>;
  headers: Record<string, string>;
  /** The JSON of a REST request. */
  body?: unknown;
  status: number;
};

/** A part of, or a pattern for, a line such as `POST /repos/acme/api/pulls`. */
type Matcher = string | RegExp;

/** Records every request, and fails those that a test has asked to fail. */
export function watchTraffic() {
  const requests: RecordedRequest[] = [];
  const faults: { matcher: Matcher; status: number; times: number; afterEffect: boolean }[] = [];

  const interludes = new Map<Matcher, () => unknown>();

  const middleware: MiddlewareHandler = async (c, next) => {
    const { method } = c.req;
    const isRest = c.req.path.startsWith(`${API_PATH}/`);
    const path = c.req.path.slice(isRest ? API_PATH.length : 0);
    const body = isRest ? await c.req.json().catch(() => undefined) : undefined;
    for (const [matcher, act] of interludes) {
      if (matches(`${method} ${path}`, matcher) && interludes.delete(matcher)) await act();
    }
    const fault = faults.find(({ matcher, times }) => times > 0 && matches(`${method} ${path}`, matcher));
    if (fault) fault.times--;
    if (!fault || fault.afterEffect) await next();
    if (fault) c.res = Response.json({ message: STATUS_CODES[fault.status] }, { status: fault.status });
    requests.push({ method, path, query: c.req.query(), headers: c.req.header(), body, status: c.res.status });
  };

  /**
   * With `afterEffect` the request is carried out and only its answer is lost, as behind a failing gateway. The
   * returned function ends the fault early.
   */
  function failNext(matcher: Matcher, status: number, times = 1, { afterEffect = false } = {}): () => void {
    const fault = { matcher, status, times, afterEffect };
    faults.push(fault);
    return () => {
      fault.times = 0;
    };
  }

  /** Acts once, just before the next such request is answered. */
  const beforeNext = (matcher: Matcher, act: () => unknown): void => void interludes.set(matcher, act);

  return { middleware, requests, failNext, beforeNext };
}

function matches(line: string, matcher: Matcher): boolean {
  return typeof matcher === "string" ? line.includes(matcher) : line.search(matcher) >= 0;
}
