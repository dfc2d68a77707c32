import { useQuery } from "convex/react";
import { useEffect } from "react";
import { api } from "../../convex/_generated/api";
import { convex } from "../backend/client";
import { useWorkspace } from "../workspace/workspace";
import { useAttention } from "./use-attention";

/** An issue's notifications are read while the person looks at it. One that is open in a background tab keeps them. */
export function useReadOnOpen(issue: string): void {
  const { workspaceId } = useWorkspace();
  const looking = useAttention(issue);
  const newest = useQuery(api.inbox.unread, { workspaceId, issue })?.latest[0]?._id;
  useEffect(() => {
    // A refusal leaves them unread, which is all that there is to show of it.
    if (looking && newest) convex.mutation(api.inbox.read, { workspaceId, issue }).catch(() => {});
  }, [looking, newest, workspaceId, issue]);
}
