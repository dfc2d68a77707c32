import { stat } from "node:fs/promises";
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
const PRECOMPRESSED = { br: ".br", gzip: ".gz" };

/** Serves a single-page app. Any path that is not a file is a route of the app, except under /assets/. */
export async function serveStatic(site: StaticSite, exchange: Exchange): Promise<void> {
  const { request, url } = exchange;
  const hashed = url.pathname.startsWith("/assets/");
  const requested = resolveInside(site.dir, url.pathname);
  const found = requested && (await sizeOf(requested)) !== undefined;
  const file = found ? requested : hashed ? undefined : path.join(site.dir, "index.html");

  const accepted = (request.headers["accept-encoding"] ?? "")
    .split(",")
    .filter((item) => !/;\s*q=0(\.0*)?\s*$/.test(item))
    .map((item) => item.split(";")[0]?.trim());
  const variants = Object.entries(PRECOMPRESSED).filter(([encoding]) => hashed && accepted.includes(encoding));
  for (const [encoding, suffix] of file ? [...variants, ["", ""]] : []) {
    const size = await sizeOf(`${file}${suffix}`);
    if (!file || size === undefined) continue;
    return sendFile(exchange, file + suffix, {
      "content-type": CONTENT_TYPES[path.extname(file)] ?? "application/octet-stream",
      "content-length": size,
      "cache-control": hashed ? "public, max-age=31536000, immutable" : "no-cache",
      ...(hashed && { vary: "accept-encoding" }),
      ...(encoding && { "content-encoding": encoding }),
      ...site.headers,
    });
  }
  throw new HttpError(404, "NotFound", "There is no such file.");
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

async function sizeOf(file: string): Promise<number | undefined> {
  const stats = await stat(file).catch(() => undefined);
  return stats?.isFile() ? stats.size : undefined;
}
