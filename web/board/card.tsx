import { useDraggable } from "@dnd-kit/react";
import { GripVertical } from "lucide-react";
import { memo, type ReactNode } from "react";
import { Link } from "wouter";
import { agentLabel, issuePath } from "../../convex/domain/names";
import { type ManualStatus, type Status, statusLabel } from "../../convex/domain/status";
import type { Card } from "../backend/types";
import { IssuePage } from "../issue/on-demand";
import { Reason } from "../issue/reason";
import { StatusMenu } from "../pickers/status-menu";
import { Avatar, Label } from "../ui/avatar";
import { classes } from "../ui/classes";
import { ExternalLink } from "../ui/external-link";
import { AgentIcon, PriorityIcon, PullRequestIcon } from "../ui/icons";
import { StatusIcon } from "../ui/status-icon";
import { useWorkspace } from "../workspace/workspace";

export type OnMove = (card: Card, to: ManualStatus) => void;

export const BoardCard = memo(function BoardCard({ card, onMove }: { card: Card; onMove: OnMove }): ReactNode {
  const { isMember } = useWorkspace();
  return (
    <div className="pb-1.5">
      {isMember ? (
        <MovableCard card={card} onMove={onMove} />
      ) : (
        <article aria-label={card.key} className="panel relative hover:border-edge">
          <CardFace card={card} />
        </article>
      )}
    </div>
  );
});

function MovableCard({ card, onMove }: { card: Card; onMove: OnMove }): ReactNode {
  const { ref, handleRef, isDragSource } = useDraggable({ id: card.key, data: { card } });
  return (
    <article
      ref={ref}
      aria-label={card.key}
      className={classes(
        "panel group relative select-none [-webkit-touch-callout:none] hover:border-edge",
        isDragSource && "opacity-40",
      )}
    >
      <CardFace card={card} onMove={onMove} />
      <button
        ref={handleRef}
        type="button"
        aria-label={`Drag ${card.key}`}
        className="absolute top-1.5 right-1.5 grid size-6 cursor-grab place-items-center rounded-md bg-surface text-muted opacity-0 group-hover:opacity-100 focus-visible:opacity-100"
      >
        <GripVertical />
      </button>
    </article>
  );
}

/** The Review column mixes these with statuses that only wait, so they stand out. */
const VERDICTS: Partial<Record<Status, string>> = {
  "tests-failed": "font-medium text-bad",
  "changes-requested": "font-medium text-warn",
  approved: "font-medium text-good",
};

const PULL_REQUESTS_SHOWN = 2;

export function CardFace({ card, onMove }: { card: Card; onMove?: OnMove }): ReactNode {
  const { slug, members } = useWorkspace();
  const assignee = members?.find(({ userId }) => userId === card.assigneeId);
  // With one pull request, the card's own status is that one's.
  const several = card.pullRequests.length > 1;
  const statusClass = "-ml-1 flex h-6 min-w-0 items-center gap-1.5 rounded-md px-1";
  const status = (
    <>
      <StatusIcon status={card.status} />
      <span className={classes("truncate", VERDICTS[card.status])}>{statusLabel(card.status)}</span>
    </>
  );
  return (
    <div className="flex flex-col gap-1 px-2.5 pt-1.5 pb-2.5">
      <div className="flex items-center gap-1.5 text-xs text-muted">
        {onMove ? (
          <StatusMenu
            label={`Status of ${card.key}`}
            status={card.status}
            className={classes(statusClass, "relative z-1 hover:bg-wash aria-expanded:bg-wash")}
            onMove={(to) => onMove(card, to)}
          >
            {status}
          </StatusMenu>
        ) : (
          <span className={statusClass}>{status}</span>
        )}
        <span className="ml-auto whitespace-nowrap">{card.key}</span>
      </div>
      <Link
        href={issuePath(slug, card.key)}
        dir="auto"
        onPointerEnter={IssuePage.preload}
        draggable={false}
        className="line-clamp-3 font-medium wrap-anywhere outline-none after:absolute after:inset-0 after:rounded-lg after:-outline-offset-1 after:outline-accent focus-visible:after:outline-2"
      >
        {card.title}
      </Link>
      {(card.reason || card.heldUntil) && (
        <p className="line-clamp-4 text-xs wrap-anywhere text-muted">
          <Reason issue={card} />
        </p>
      )}
      <div className="mt-1 flex flex-wrap items-center gap-1">
        <span role="img" aria-label={`Priority: ${card.priority}`} className="chip px-1">
          <PriorityIcon priority={card.priority} />
        </span>
        <span className="chip">
          <AgentIcon agent={card.agent} />
          <span className="truncate">{agentLabel(card.agent)}</span>
        </span>
        {card.pullRequests.slice(-PULL_REQUESTS_SHOWN).map(({ number, url, state, status }) => (
          <ExternalLink
            key={url}
            href={url}
            draggable={false}
            aria-label={`Pull request #${number}, ${several && status ? statusLabel(status) : state}`}
            className="chip relative hover:bg-wash"
          >
            {several && status ? <StatusIcon status={status} /> : <PullRequestIcon state={state} />}#{number}
          </ExternalLink>
        ))}
        {card.pullRequests.length > PULL_REQUESTS_SHOWN && (
          <span className="chip">+{card.pullRequests.length - PULL_REQUESTS_SHOWN} more</span>
        )}
        {card.labels.map((label) => (
          <Label key={label} name={label} />
        ))}
        {assignee && (
          <span role="img" aria-label={`Assigned to ${assignee.name}`} className="ml-auto">
            <Avatar name={assignee.name} />
          </span>
        )}
      </div>
    </div>
  );
}
