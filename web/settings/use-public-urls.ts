import { useQuery } from "convex/react";
import { api } from "../../convex/_generated/api";
import { isLoopback } from "../../convex/domain/github";
import { BACKEND_URL } from "../backend/client";

/** The addresses to give to other people and machines, which may not be the one that this browser used. */
export function usePublicUrls(): { appUrl: string; backendUrl: string } {
  const siteUrl = useQuery(api.workspaces.mine)?.siteUrl;
  // Only the embedded server has the app, the backend and the site at one address.
  const embedded = BACKEND_URL === location.origin;
  return embedded && siteUrl && isLoopback(location.hostname) && !isLoopback(new URL(siteUrl).hostname)
    ? { appUrl: siteUrl, backendUrl: siteUrl }
    : { appUrl: location.origin, backendUrl: BACKEND_URL };
}
