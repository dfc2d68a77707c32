import { ConvexReactClient } from "convex/react";

export const BACKEND_URL: string = import.meta.env.VITE_CONVEX_URL ?? location.origin;

/** Where HTTP actions are served. */
export const SITE_URL: string = import.meta.env.VITE_CONVEX_SITE_URL ?? location.origin;

export const convex = new ConvexReactClient(BACKEND_URL, { initialAuthTokenReuse: true });
