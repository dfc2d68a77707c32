import type { ReactNode } from "react";
import { formatTime } from "../ui/time";

/** A list inside a section. It takes no room while it is empty. */
export function Rows({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <ul aria-label={label} className="divide-y rounded-md border empty:hidden">
      {children}
    </ul>
  );
}

interface RowProps {
  icon: ReactNode;
  name: string;
  chip?: string | false;
  facts: (string | false | undefined)[];
  /** The controls. */
  children?: ReactNode;
}

export function Row({ icon, name, chip, facts, children }: RowProps): ReactNode {
  return (
    <li className="flex min-h-13 items-center gap-3 py-2 pr-2 pl-3">
      <span className="grid w-6 shrink-0 place-items-center text-muted max-sm:hidden">{icon}</span>
      <div className="min-w-0 flex-1">
        <div className="flex items-center gap-2">
          <bdi className="line-clamp-2 font-medium wrap-anywhere">{name}</bdi>
          {chip && <span className="chip shrink-0">{chip}</span>}
        </div>
        <p className="text-xs wrap-anywhere text-muted">{facts.filter(Boolean).join(" · ")}</p>
      </div>
      <div className="flex shrink-0 items-center gap-1">{children}</div>
    </li>
  );
}

const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

export function formatDay(at: number): string {
  return DAY.format(at);
}

/** A use is recorded at most once an hour, so the last may be a little later than this says. */
export function usageFacts({ createdAt, lastUsedAt }: { createdAt: number; lastUsedAt?: number }): string[] {
  return [`Added ${formatDay(createdAt)}`, lastUsedAt ? `Last used around ${formatTime(lastUsedAt)}` : "Never used"];
}
