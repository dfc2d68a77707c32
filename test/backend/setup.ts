import { afterEach, beforeEach, vi } from "vitest";
import { SIGNING_KEY } from "./fixture";
import { WEBHOOK_SECRET } from "./github";

beforeEach(() => {
  vi.useFakeTimers({ now: Date.UTC(2027, 0, 4), toFake: ["setTimeout", "clearTimeout", "Date"] });
  vi.stubEnv("SIGNING_KEY", SIGNING_KEY);
  vi.stubEnv("ENCRYPTION_KEY", "A".repeat(43));
  vi.stubEnv("CONVEX_SITE_URL", "https://slipway.example");
  vi.stubEnv("GITHUB_WEBHOOK_SECRET", WEBHOOK_SECRET);
});
afterEach(() => {
  vi.clearAllTimers();
  vi.useRealTimers();
  vi.unstubAllEnvs();
  vi.unstubAllGlobals();
});
