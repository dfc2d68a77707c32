import type { ReactNode } from "react";
import { classes } from "../ui/classes";

export function Group({ title, aside, children }: { title: string; aside?: string; children: ReactNode }): ReactNode {
  return (
    <section aria-label={title} className="flex flex-col gap-0.5 px-2 py-3">
      <div className="mb-1 flex justify-between px-2 text-xs text-muted">
        <h2 className="font-medium">{title}</h2>
        {aside}
      </div>
      {children}
    </section>
  );
}

export function Property({ label, wide, children }: { label: string; wide?: boolean; children: ReactNode }): ReactNode {
  return (
    <div className="flex items-start">
      <span className={classes("shrink-0 py-1 pl-2 text-muted", wide ? "w-42" : "w-24")}>{label}</span>
      <div className="min-w-0 flex-1">{children}</div>
    </div>
  );
}
