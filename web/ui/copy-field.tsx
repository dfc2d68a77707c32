import { Check, Copy } from "lucide-react";
import { type ReactNode, useState } from "react";
import { IconButton } from "./button";
import { copyText } from "./copy-text";

export function CopyField({ label, value }: { label: string; value: string }): ReactNode {
  const [copied, setCopied] = useState<string>();

  function copy(): void {
    if (copyText(value)) setCopied(value);
  }

  return (
    <div className="flex items-start gap-2">
      <textarea
        rows={1}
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
