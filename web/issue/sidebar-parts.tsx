import type { ReactNode } from "react";

export function Group({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section aria-label={title} className="flex flex-col gap-0.5 px-2 py-3">
      <h2 className="mb-1 px-2 text-xs font-medium text-muted">{title}</h2>
      {children}
    </section>
  );
}

export function Property({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <div className="flex items-start">
      <span className="w-24 shrink-0 py-1 pl-2 text-muted">{label}</span>
      <div className="min-w-0 flex-1">{children}</div>
    </div>
  );
}
