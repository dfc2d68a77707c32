import { Check, Copy } from "lucide-react";
import { type ReactNode, useDeferredValue, useEffect, useMemo, useState } from "react";
import { IconButton } from "../ui/button";
import { copyText } from "../ui/copy-text";
import { inOrder } from "../ui/in-order";
import type { highlight, Piece } from "./highlighter";

export type Highlight = typeof highlight;

let loaded: Highlight | undefined;

/** Undefined until the grammars have arrived, which are fetched when code first needs them. */
export function useHighlight(needed = true): Highlight | undefined {
  const [ready, setReady] = useState(() => loaded);
  useEffect(() => {
    if (ready || !needed) return;
    import("./highlighter").then(
      (module) => {
        loaded = module.highlight;
        setReady(() => loaded);
      },
      // Code reads well enough without colour.
      () => {},
    );
  }, [ready, needed]);
  return ready;
}

export function renderPieces(pieces: Piece[]): ReactNode {
  return inOrder(pieces, ({ text, kind }) => (kind ? <span className={kind}>{text}</span> : text));
}

/** New text shows at once and takes its colours when there is time. */
export function CodeBlock({ text, language }: { text: string; language?: string }): ReactNode {
  const highlight = useHighlight(Boolean(language));
  const settled = useDeferredValue(text, "");
  const coloured = useMemo(
    () => (highlight && language ? renderPieces(highlight(settled, language)) : settled),
    [highlight, language, settled],
  );
  const [copied, setCopied] = useState<string>();
  const grew = text.startsWith(settled);
  return (
    <div dir="ltr" className="code-frame group/code relative">
      <pre>
        <code>
          {grew && coloured}
          {grew ? text.slice(settled.length) : text}
        </code>
      </pre>
      <IconButton
        look="secondary"
        label={copied === text ? "Copied" : "Copy the code"}
        className="absolute top-1.5 right-1.5 opacity-0 group-hover/code:opacity-100 focus-visible:opacity-100 pointer-coarse:hidden"
        onClick={() => copyText(text) && setCopied(text)}
        onBlur={() => setCopied(undefined)}
      >
        {copied === text ? <Check className="text-good" /> : <Copy />}
      </IconButton>
    </div>
  );
}
