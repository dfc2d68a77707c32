import type { ReactNode } from "react";

const CLOCK = new Intl.DateTimeFormat(undefined, { hour: "numeric", minute: "2-digit" });
const DATED = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});

/** The time of day, with the date unless it is today. */
export function formatTime(at: number): string {
  return (new Date(at).toDateString() === new Date().toDateString() ? CLOCK : DATED).format(at);
}

export function Time({ at }: { at: number }): ReactNode {
  return (
    <time dateTime={new Date(at).toISOString()} className="text-xs whitespace-nowrap text-muted">
      {formatTime(at)}
    </time>
  );
}
