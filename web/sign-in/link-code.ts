const KEPT_CODE = "slipway:link";

/** Where Clerk should send the browser back to. A link's code stays in this tab, since Clerk must not be told it. */
export function wayBack(): string {
  if (location.pathname === "/sign-in" && location.hash) sessionStorage.setItem(KEPT_CODE, location.hash.slice(1));
  return location.origin + location.pathname + location.search;
}

export function readLinkCode(): string {
  return location.hash.slice(1) || (sessionStorage.getItem(KEPT_CODE) ?? "");
}
