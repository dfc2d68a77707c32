import { useMemo } from "react";
import { useWorkspace } from "../workspace/workspace";

/** Given to entries when the reader may answer them. */
export interface Replies {
  issue: string;
  /** False for a draft, which takes no message. */
  canSend: boolean;
  canPermit: boolean;
}

/** Undefined for a viewer. It keeps its identity, since entries are memoised. */
export function useReplies({ issue, canSend, canPermit }: Replies): Replies | undefined {
  const { isMember } = useWorkspace();
  return useMemo(() => (isMember ? { issue, canSend, canPermit } : undefined), [isMember, issue, canSend, canPermit]);
}
