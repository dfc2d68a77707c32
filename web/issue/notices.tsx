import type { ReactNode } from "react";
import type { Issue } from "../backend/types";
import { inOrder } from "../ui/in-order";
import { ScrollBox } from "../ui/scroll-box";
import { Callout } from "../ui/states";

/** What a reader must not miss, whichever tab is open. */
export function Notices({ issue: { checkpoint, can, column } }: { issue: Issue }): ReactNode {
  return (
    <>
      {can.resume && column !== "done" && (
        <Callout tone="info" className="mt-1">
          Stopped: CI failures and reviews wait for Resume, or for a message.
        </Callout>
      )}
      {checkpoint && checkpoint.leftOut.length > 0 && (
        <Callout tone="warn" className="mt-1">
          <strong className="font-medium">Only its host has these.</strong> No checkpoint holds large untracked files or
          nested repositories.
          <ScrollBox label="Left out of the checkpoint" className="mt-1 flex max-h-16 flex-wrap gap-1">
            {inOrder(checkpoint.leftOut, (path) => (
              <code className="inline-code">{path}</code>
            ))}
          </ScrollBox>
        </Callout>
      )}
    </>
  );
}
