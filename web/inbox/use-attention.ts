import { useEffect } from "react";
import { useFocused } from "../together/attention";
import { useWorkspace } from "../workspace/workspace";
import { holdAttention } from "./alerts";

/** Whether the person is looking at this page. While they are, no tab alerts them about the issue, or with none at all. */
export function useAttention(issueKey?: string): boolean {
  const { slug } = useWorkspace();
  const focused = useFocused();
  useEffect(() => (focused ? holdAttention(slug, issueKey) : undefined), [focused, slug, issueKey]);
  return focused;
}
