import type { ConvexHttpClient } from "convex/browser";
import type { Id } from "../_generated/dataModel";

// This folder is what the CLI and MCP share. It calls public functions as any client does, so it grants nothing.
// A second dot in a file's name keeps it out of `api`, whose types would otherwise depend on themselves.

/** Someone signed in to one workspace. */
export interface Session {
  client: Pick<ConvexHttpClient, "query" | "mutation" | "action">;
  /** The argument that most functions take. */
  scope: { workspaceId: Id<"workspaces"> };
  slug: string;
  /** Where people open the board. */
  publicUrl: string;
}

/** The slug in an issue's URL. */
export function workspaceIn(input: string): string | undefined {
  return /^\s*\S*\/w\/([^/\s]+)\/issues\//.exec(input)?.[1];
}
