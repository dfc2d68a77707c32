import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { classes } from "../ui/classes";

interface FoldProps {
  icon: ReactNode;
  title: ReactNode;
  aside?: ReactNode;
  /** Whether it is open until the reader says otherwise. */
  inviting?: boolean;
  /** With none, there is nothing to unfold. */
  children: ReactNode;
}

export function Fold({ icon, title, aside, inviting = false, children }: FoldProps): ReactNode {
  const [chosen, setChosen] = useState<boolean>();
  const open = chosen ?? inviting;
  const rowClass = "flex h-7 max-w-full items-center gap-2 rounded-md text-left text-muted";
  const row = (
    <>
      {icon}
      <span className="truncate">{title}</span>
      {aside}
    </>
  );
  if (!children) return <div className={rowClass}>{row}</div>;
  return (
    <>
      <button
        type="button"
        aria-expanded={open}
        className={classes(rowClass, "hover:text-ink")}
        onClick={() => setChosen(!open)}
      >
        {row}
        <ChevronRight className={classes("-ml-1 size-3 transition-transform", open && "rotate-90")} />
      </button>
      {open && children}
    </>
  );
}
