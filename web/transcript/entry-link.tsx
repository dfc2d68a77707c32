import { Check, Link2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { classes } from "../ui/classes";
import { copyText } from "../ui/copy-text";

/** Puts one message's address in the address bar and on the clipboard. It shows when its row is pointed at. */
export function EntryLink({ href, className }: { href: string; className?: string }): ReactNode {
  const [copied, setCopied] = useState(false);
  const label = copied ? "Link copied" : "Copy a link to this message";
  return (
    <Link
      href={href}
      replace
      aria-label={label}
      title={label}
      className={classes(
        "grid size-6 shrink-0 place-items-center rounded-md text-muted hover:bg-wash hover:text-ink",
        "group-hover/row:opacity-100 focus-visible:opacity-100 pointer-fine:opacity-0",
        className,
      )}
      onClick={() => setCopied(copyText(location.origin + href))}
      onBlur={() => setCopied(false)}
    >
      {copied ? <Check className="text-good" /> : <Link2 />}
    </Link>
  );
}
