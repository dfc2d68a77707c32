import type { ReactNode } from "react";

const CLOCK: Intl.DateTimeFormatOptions = { hour: "numeric", minute: "2-digit" };
/** Made when first needed, since a page's first one takes tens of milliseconds. */
let clock: Intl.DateTimeFormat | undefined;
let dated: Intl.DateTimeFormat | undefined;

/** The time of day, with the date unless it is today. */
export function formatTime(at: number): string {
  if (new Date(at).toDateString() === new Date().toDateString()) {
    clock ??= new Intl.DateTimeFormat(undefined, CLOCK);
    return clock.format(at);
  }
  dated ??= new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", ...CLOCK });
  return dated.format(at);
}

export function Time({ at }: { at: number }): ReactNode {
  return (
    <time dateTime={new Date(at).toISOString()} className="text-xs whitespace-nowrap text-muted">
      {formatTime(at)}
    </time>
  );
}
