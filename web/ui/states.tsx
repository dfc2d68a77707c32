import { CircleAlert, CircleCheck, Info, LoaderCircle, TriangleAlert } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { classes } from "./classes";
import { CodeSpans } from "./code-spans";

export function Spinner(): ReactNode {
  return <LoaderCircle className="animate-spin" />;
}

const PATIENCE_MS = 10_000;

export function Loading({ children = "Loading…" }: { children?: ReactNode }): ReactNode {
  const [slow, setSlow] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSlow(true), PATIENCE_MS);
    return () => clearTimeout(timer);
  }, []);
  return (
    <div role="status" className="flex flex-1 animate-late items-center justify-center gap-2 p-8 text-muted">
      <Spinner />
      <p>
        {children} {slow && "This is taking long. Check your connection, and that Slipway is running."}
      </p>
    </div>
  );
}

interface EmptyStateProps {
  title: string;
  icon?: ReactNode;
  action?: ReactNode;
  /** What to do next. */
  children: ReactNode;
}

export function EmptyState({ title, icon, action, children }: EmptyStateProps): ReactNode {
  return (
    <div className="m-auto flex max-w-md flex-col items-center px-6 py-10 text-center">
      {icon && <div className="panel mb-4 grid size-10 place-items-center text-muted *:size-4.5">{icon}</div>}
      <h2 className="text-base font-semibold">{title}</h2>
      <p className="mt-1 text-pretty wrap-anywhere text-muted">{children}</p>
      {action && <div className="mt-4 flex gap-2">{action}</div>}
    </div>
  );
}

const TONES = {
  info: { box: "bg-wash", icon: <Info className="text-muted" /> },
  good: { box: "border-good/25 bg-good/8", icon: <CircleCheck className="text-good" /> },
  warn: { box: "border-amber/30 bg-amber/10", icon: <TriangleAlert className="text-warn" /> },
  bad: { box: "border-bad/25 bg-bad/8", icon: <CircleAlert className="text-bad" /> },
};

interface CalloutProps {
  tone: keyof typeof TONES;
  role?: "alert";
  action?: ReactNode;
  className?: string;
  children: ReactNode;
}

export function Callout({ tone, role, action, className, children }: CalloutProps): ReactNode {
  return (
    <div
      role={role}
      className={classes("flex items-start gap-2 rounded-lg border px-3 py-2", TONES[tone].box, className)}
    >
      <span className="mt-0.75">{TONES[tone].icon}</span>
      <div className="min-w-0 flex-1 wrap-anywhere whitespace-pre-wrap">{children}</div>
      {action && <div className="flex h-5 shrink-0 items-center">{action}</div>}
    </div>
  );
}

/** Goes beside the control that was refused. */
export function Refusal({ error, className }: { error: string | undefined; className?: string }): ReactNode {
  if (!error) return null;
  return (
    <Callout tone="bad" role="alert" className={className}>
      <CodeSpans text={error} />
    </Callout>
  );
}
