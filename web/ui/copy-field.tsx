import { Check, Copy } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { IconButton } from "./button";

export function CopyField({ label, value }: { label: string; value: string }): ReactNode {
  const input = useRef<HTMLTextAreaElement>(null);
  const [copied, setCopied] = useState<string>();

  // `navigator.clipboard` does not exist on a team's plain-HTTP server, and this works everywhere.
  function copy(): void {
    input.current?.select();
    if (document.execCommand("copy")) setCopied(value);
  }

  return (
    <div className="flex items-start gap-2">
      <textarea
        rows={1}
        ref={input}
        readOnly
        aria-label={label}
        value={value}
        onFocus={(event) => event.target.select()}
        className="input field-sizing-content resize-none bg-canvas font-mono text-xs/5 wrap-anywhere"
      />
      <IconButton look="secondary" label={copied === value ? "Copied" : "Copy"} onClick={copy}>
        {copied === value ? <Check className="text-good" /> : <Copy />}
      </IconButton>
    </div>
  );
}
