import { invalid } from "./refusal";

export const WEBHOOK_PATH = "/api/integrations/github/webhook";

const PUBLIC_API = "https://api.github.com";

export function isLoopback(hostname: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[?::1\]?)$/i.test(hostname);
}

/** Accepts the API's address, or the address that people browse for github.com, ghe.com or an Enterprise Server. */
export function parseApiUrl(input: string | undefined): string {
  const text = input?.trim() || PUBLIC_API;
  const address = /^[a-z]+:\/\//i.test(text) ? text : `https://${text}`;
  if (!URL.canParse(address)) throw invalid(`"${text}" is not a URL. An Enterprise Server's is https://HOST/api/v3.`);
  const { protocol, hostname, host, origin, pathname } = new URL(address);
  const local = isLoopback(hostname);
  if (protocol !== "https:" && !(protocol === "http:" && local)) {
    throw invalid("The API URL must use https, since the token is sent to it.");
  }
  if (/^(www\.)?github\.com$/.test(hostname)) return PUBLIC_API;
  if (/^[^.]+\.ghe\.com$/.test(hostname)) return `https://api.${host}`;
  const path = pathname.replace(/\/+$/, "");
  return origin + (path || local || hostname.startsWith("api.") ? path : "/api/v3");
}
