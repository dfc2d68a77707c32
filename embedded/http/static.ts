import { stat } from "node:fs/promises";
import type { IncomingMessage } from "node:http";
import path from "node:path";
import { type Exchange, HttpError, sendFile } from "./messages";

export interface StaticSite {
  dir: string;
  headers: Record<string, string>;
}

const CONTENT_TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".txt": "text/plain; charset=utf-8",
  ".json": "application/json",
  ".map": "application/json",
  ".webmanifest": "application/manifest+json",
  ".wasm": "application/wasm",
  ".svg": "image/svg+xml",
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".webp": "image/webp",
  ".ico": "image/x-icon",
  ".woff2": "font/woff2",
};
const PRECOMPRESSED = [
  { encoding: "br", suffix: ".br" },
  { encoding: "gzip", suffix: ".gz" },
];

/** Serves a single-page app. Any path that is not a file is a route of the app, except under /assets/. */
export async function serveStatic(site: StaticSite, exchange: Exchange): Promise<void> {
  const { request, url } = exchange;
  const hashed = url.pathname.startsWith("/assets/");
  const requested = resolveInside(site.dir, url.pathname);
  const candidates = requested ? [{ file: requested, suffix: "", encoding: "" }] : [];
  if (!hashed) candidates.push({ file: path.join(site.dir, "index.html"), suffix: "", encoding: "" });
  else if (requested)
    candidates.unshift(...acceptedEncodings(request).map((sibling) => ({ file: requested, ...sibling })));

  for (const { file, suffix, encoding } of candidates) {
    const stats = await stat(file + suffix).catch(() => undefined);
    if (!stats?.isFile()) continue;
    return sendFile(exchange, file + suffix, {
      "content-type": CONTENT_TYPES[path.extname(file)] ?? "application/octet-stream",
      "content-length": stats.size,
      "cache-control": hashed ? "public, max-age=31536000, immutable" : "no-cache",
      ...(hashed && { vary: "accept-encoding" }),
      ...(encoding && { "content-encoding": encoding }),
      ...site.headers,
    });
  }
  throw new HttpError(404, "NotFound", "There is no such file.");
}

function acceptedEncodings({ headers }: IncomingMessage): typeof PRECOMPRESSED {
  const accepted = (headers["accept-encoding"] ?? "")
    .split(",")
    .map((item) => item.split(";").map((part) => part.trim()))
    .filter(([, weight = "q=1"]) => Number(weight.slice(2)) > 0);
  return PRECOMPRESSED.filter(({ encoding }) => accepted.some(([name]) => name === encoding));
}

/** Nothing, for a path that is malformed, names a hidden file or climbs out of `dir`. */
function resolveInside(dir: string, pathname: string): string | undefined {
  try {
    const segments = decodeURIComponent(pathname).split(/[/\\]/);
    return segments.some((segment) => segment.startsWith(".")) ? undefined : path.join(dir, ...segments);
  } catch {
    return undefined;
  }
}
