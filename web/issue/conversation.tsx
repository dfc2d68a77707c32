import { History } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import type { Id } from "../../convex/_generated/dataModel";
import { agentLabel } from "../../convex/domain/names";
import type { Issue } from "../backend/types";
import { Transcript } from "../transcript/transcript";
import { Picker } from "../ui/picker";
import { formatTime } from "../ui/time";
import { useWorkspace } from "../workspace/workspace";
import { Composer } from "./composer";

function activityOf({ status, agent, runs: [run] }: Issue): string | undefined {
  if (status === "queued") return `Preparing the checkout on ${run?.host?.name ?? "a host"}…`;
  return status === "in-progress" || status === "planning"
    ? `${agentLabel(run?.agent ?? agent)} is working…`
    : undefined;
}

export function Conversation({ issue }: { issue: Issue }): ReactNode {
  const { isMember } = useWorkspace();
  const [earlier, setEarlier] = useState<Id<"transcripts"> | null>(null);
  const { key, can, earlierTranscripts } = issue;
  const canSend = isMember && issue.status !== "draft";
  const replies = useMemo(
    () => (isMember ? { issue: key, canSend, canPermit: can.permit } : undefined),
    [isMember, key, canSend, can.permit],
  );

  const icon = <History className="text-muted" />;
  const options = [
    { value: null, label: "Current transcript", icon },
    ...earlierTranscripts.map(({ _id, _creationTime }) => ({
      value: _id,
      label: `Earlier transcript, from ${formatTime(_creationTime)}`,
      icon,
    })),
  ];
  return (
    <>
      {earlierTranscripts.length > 0 && (
        <div className="flex shrink-0 items-center gap-3 border-b px-4 py-1.5 sm:px-6">
          <Picker label="Transcript" options={options} value={earlier} onChange={setEarlier} />
          <span className="truncate text-xs text-muted">{earlier ? "Read only." : "This issue was reset."}</span>
        </div>
      )}
      {earlier ? (
        <Transcript transcriptId={earlier} />
      ) : (
        <Transcript
          transcriptId={issue.transcriptId}
          liveSince={issue.runStatus === "running" ? issue.runs[0]?.claimedAt : undefined}
          replies={replies}
          activity={activityOf(issue)}
        />
      )}
      {canSend && !earlier && <Composer issue={issue} />}
    </>
  );
}
