import type { ReactNode } from "react";

/** The backend's sentences put commands in backticks. */
export function CodeSpans({ text }: { text: string }): ReactNode {
  return [...text.matchAll(/`([^`\n]+)`|[^`]+|`/g)].map(({ 0: plain, 1: code, index }) =>
    code ? (
      <code key={index} className="inline-code inline-block leading-tight">
        {code}
      </code>
    ) : (
      plain
    ),
  );
}
