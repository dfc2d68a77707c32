import { type ClerkVariables, clerkSources } from "../convex/domain/clerk";

/** The headers of the web app's pages. `connect` lists the origins of a backend that is served elsewhere. */
export function pageHeaders(clerk: ClerkVariables, connect: string[] = []): Record<string, string> {
  const sources: Record<string, string[]> = {
    "default-src": [],
    "style-src": ["'unsafe-inline'"],
    "img-src": ["blob:", "data:"],
    ...(connect.length > 0 && { "connect-src": connect }),
  };
  for (const [directive, more] of Object.entries(clerkSources(clerk))) {
    sources[directive] = [...(sources[directive] ?? []), ...more];
  }
  const allowed = Object.entries(sources).map(([directive, list]) => [directive, "'self'", ...list].join(" "));
  return {
    "Content-Security-Policy": [...allowed, "frame-ancestors 'none'", "base-uri 'none'"].join("; "),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
  };
}
