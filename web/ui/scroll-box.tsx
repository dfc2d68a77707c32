import type { ComponentProps, ReactNode } from "react";
import { classes } from "./classes";

/** A region that scrolls, which the keyboard can reach although it may hold no control. */
export function ScrollBox({ label, className, ...props }: ComponentProps<"section"> & { label: string }): ReactNode {
  return (
    <section
      // biome-ignore lint/a11y/noNoninteractiveTabindex: Safari does not make scrollers focusable by itself.
      tabIndex={0}
      aria-label={label}
      className={classes("overflow-y-auto -outline-offset-2", className)}
      {...props}
    />
  );
}
