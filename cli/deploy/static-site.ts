import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { ClerkVariables } from "../../convex/domain/clerk";
import { built } from "../built";
import { pageHeaders } from "../page-headers";

/** Tells `slipway login` where the backend is, and marks the folder as one that a deployment wrote. */
const LOCATOR = "slipway.json";

export function requireWebFolder(folder: string): void {
  if (!existsSync(folder) || existsSync(join(folder, LOCATOR))) return;
  if (!statSync(folder).isDirectory() || readdirSync(folder).length > 0)
    throw new Error(`${folder} holds something other than Slipway's web app. Name a new or empty folder with --out.`);
}

const attribute = (text: string): string => text.replace(/[&"<]/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** Earlier versions' assets stay, since tabs that are still open load them on demand. */
export function writeStaticSite(
  folder: string,
  { backendUrl, siteUrl, clerk }: { backendUrl: string; siteUrl: string; clerk: ClerkVariables },
): void {
  const write = (name: string, text: string): void => writeFileSync(join(folder, name), text);
  mkdirSync(folder, { recursive: true });
  write(LOCATOR, `${JSON.stringify({ backendUrl })}\n`);
  cpSync(built("web"), folder, { recursive: true, filter: (path) => path !== join(built("web"), "index.html") });

  const origins = [backendUrl, backendUrl.replace(/^http/, "ws"), siteUrl].map((url) => new URL(url).origin);
  const headers = pageHeaders(clerk, origins);
  // The page carries its own policy, for hosts that set no headers. Only a header can forbid framing.
  const policy = (headers["Content-Security-Policy"] ?? "").replace(/frame-ancestors [^;]*;? ?/, "");
  const tags = [
    `<meta http-equiv="Content-Security-Policy" content="${attribute(policy)}" />`,
    `<meta name="slipway-backend" content="${attribute(backendUrl)}" />`,
    `<meta name="slipway-site" content="${attribute(siteUrl)}" />`,
  ];
  const page = readFileSync(join(built("web"), "index.html"), "utf8");
  write(
    "index.html",
    page.replace(/<meta charset[^>]*>/, (charset) => [charset, ...tags].join("\n    ")),
  );

  // Netlify and Cloudflare Pages read these two.
  const lines = Object.entries(headers).map(([name, value]) => `  ${name}: ${value}\n`);
  write("_headers", `/*\n${lines.join("")}/assets/*\n  Cache-Control: public, max-age=31536000, immutable\n`);
  write("_redirects", "/* /index.html 200\n");
}
