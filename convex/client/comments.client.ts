import { api } from "../_generated/api";
import type { Session } from "./session.client";
import { isoTime } from "./shapes.client";

/** Newest first. */
export async function commentsOf({ client, scope }: Session, issue: string, numItems: number, cursor?: string) {
  const paginationOpts = { cursor: cursor || null, numItems };
  const { page, isDone, continueCursor } = await client.query(api.comments.list, { ...scope, issue, paginationOpts });
  return {
    comments: page.map(({ author, text, _creationTime }) => ({ author, text, at: isoTime(_creationTime) })),
    nextCursor: isDone ? null : continueCursor,
  };
}
