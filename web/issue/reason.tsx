import type { ReactNode } from "react";
import type { Card } from "../backend/types";
import { CodeSpans } from "../ui/code-spans";
import { formatTime } from "../ui/time";

/** What the issue waits for. The time comes first, since a card may cut the rest short. */
export function Reason({ issue }: { issue: Pick<Card, "reason" | "heldUntil"> }): ReactNode {
  return (
    <>
      {issue.heldUntil && <span className="font-medium text-ink">Resumes at {formatTime(issue.heldUntil)}. </span>}
      {issue.reason && <CodeSpans text={issue.reason} />}
    </>
  );
}
