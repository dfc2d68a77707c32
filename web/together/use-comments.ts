import { usePaginatedQuery } from "convex/react";
import type { FunctionReturnType } from "convex/server";
import { useMemo } from "react";
import { api } from "../../convex/_generated/api";
import { useWorkspace } from "../workspace/workspace";

export type TeamComment = FunctionReturnType<typeof api.comments.list>["page"][number];

const PAGE = 50;

/** Oldest first. `loadEarlier` is there only while more can be asked for. */
export function useComments(issue: string): { comments: TeamComment[]; loadEarlier?(): void } {
  const { workspaceId } = useWorkspace();
  const { results, status, loadMore } = usePaginatedQuery(
    api.comments.list,
    { workspaceId, issue },
    { initialNumItems: PAGE },
  );
  return useMemo(
    () => ({
      comments: results.toReversed(),
      loadEarlier: status === "CanLoadMore" ? () => loadMore(PAGE) : undefined,
    }),
    [results, status, loadMore],
  );
}
