import { type ReactNode, useDeferredValue, useMemo } from "react";
import { InlineDiff } from "../changes/inline-diff";
import { combine, patchBetween } from "../changes/text-diff";
import { Markdown } from "../markdown/markdown";
import { Button } from "../ui/button";
import { Callout } from "../ui/states";

interface ConflictProps {
  /** What was edited, such as "description". */
  what: string;
  original: string;
  mine: string;
  theirs: string;
  /** The writer has read their text, and carries on from it with this one. */
  onResolve(text: string): void;
  onDiscard(): void;
}

/** Shows what someone else saved while this person was editing, who cannot save until they have chosen. */
export function Conflict({ what, original, mine, theirs, onResolve, onDiscard }: ConflictProps): ReactNode {
  const patch = useMemo(() => patchBetween(original, theirs), [original, theirs]);
  const settled = useDeferredValue(mine);
  const combines = useMemo(() => combine(original, settled, theirs) !== undefined, [original, settled, theirs]);
  return (
    <Callout tone="warn" role="alert">
      Someone changed the {what} while you were editing. Choose what to keep, then save.
      <div className="my-2 overflow-hidden rounded-lg border bg-surface whitespace-normal">
        {patch ? (
          <InlineDiff label="Their changes" path="" patch={patch} />
        ) : (
          <div className="p-3">
            <Markdown text={theirs} />
          </div>
        )}
      </div>
      <div className="flex flex-wrap gap-2">
        {combines && (
          <Button look="primary" onClick={() => onResolve(combine(original, mine, theirs) ?? mine)}>
            Combine both
          </Button>
        )}
        <Button onClick={() => onResolve(mine)}>Keep mine</Button>
        <Button onClick={onDiscard}>Keep theirs</Button>
      </div>
    </Callout>
  );
}
