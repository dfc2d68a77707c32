import { type ReactNode, useMemo } from "react";
import { classes } from "../ui/classes";
import { inOrder } from "../ui/in-order";
import { ScrollBox } from "../ui/scroll-box";
import { terminalSpans } from "./terminal";

export function TerminalText({ label, text, fromEnd }: { label: string; text: string; fromEnd?: boolean }): ReactNode {
  const spans = useMemo(() => terminalSpans(text), [text]);
  return (
    // A reversed column rests at its end, so live output stays in view with no script.
    <ScrollBox label={label} className={classes("flex max-h-64", fromEnd ? "flex-col-reverse" : "flex-col")}>
      <pre className="px-3 py-2 font-mono text-xs/5 wrap-anywhere whitespace-pre-wrap">
        {inOrder(spans, (span) => (
          <span className={span.className}>{span.text}</span>
        ))}
      </pre>
    </ScrollBox>
  );
}
