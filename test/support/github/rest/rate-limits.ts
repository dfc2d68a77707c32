import type { MiddlewareHandler } from "hono";
import type { User } from "../state";
import type { Api } from "./protocol";

const LIMIT = 5000;
const HOUR_S = 3600;

/** Each account has an hourly budget, which a 304 does not touch. Times are in epoch seconds. */
export class RateLimits {
  private readonly budgets = new Map<User, { used: number; reset: number }>();
  private exhaustedUntil = 0;
  private secondary = { until: 0, status: 403 as 403 | 429, retryAfter: true };

  readonly middleware: MiddlewareHandler<Api> = async (c, next) => {
    const { user } = c.var.credential;
    const budget = this.budgetOf(user);
    const isFree = c.req.path.endsWith("/rate_limit");
    const wait = Math.ceil(this.secondary.until - now());
    if (!isFree && budget.used >= LIMIT) {
      c.res = c.json({ message: `API rate limit exceeded for user ID ${user.id}.` }, 403);
    } else if (wait > 0) {
      const message = "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.";
      c.res = c.json({ message }, this.secondary.status, this.secondary.retryAfter ? { "retry-after": `${wait}` } : {});
    } else {
      await next();
      if (!isFree && c.res.status !== 304) budget.used++;
    }
    for (const [name, value] of Object.entries(this.report(user))) c.header(`x-ratelimit-${name}`, `${value}`);
    c.header("x-ratelimit-resource", "core");
  };

  report(user: User) {
    const { used, reset } = this.budgetOf(user);
    return { limit: LIMIT, remaining: Math.max(LIMIT - used, 0), used, reset };
  }

  exhaust(seconds: number): void {
    this.budgets.clear();
    this.exhaustedUntil = Math.ceil(now() + seconds);
  }

  trip(seconds: number, status: 403 | 429, retryAfter: boolean): void {
    this.secondary = { until: now() + seconds, status, retryAfter };
  }

  lift(): void {
    this.budgets.clear();
    this.exhaustedUntil = 0;
    this.secondary.until = 0;
  }

  private budgetOf(user: User) {
    if (this.exhaustedUntil > now()) return { used: LIMIT, reset: this.exhaustedUntil };
    const last = this.budgets.get(user);
    const budget = last && last.reset > now() ? last : { used: 0, reset: Math.ceil(now() + HOUR_S) };
    this.budgets.set(user, budget);
    return budget;
  }
}

function now(): number {
  return Date.now() / 1000;
}
