import type { ReactNode } from "react";
import { classes } from "../ui/classes";
import { StatusIcon } from "../ui/status-icon";
import type { Step } from "./use-steps";

/** On a phone only the next step has its detail, which leaves room for the board. */
export function Checklist({ steps, action }: { steps: Step[]; action?: ReactNode }): ReactNode {
  const next = steps.find(({ done }) => !done);
  return (
    <section aria-label="Getting started" className="panel w-full rounded-xl px-4 pt-1.5 pb-3">
      <header className="-mr-2.5 flex h-8 items-center gap-2">
        <h2 className="font-semibold">Your first pull request</h2>
        <p className="flex-1 text-muted tabular-nums">
          {steps.filter(({ done }) => done).length} of {steps.length}
        </p>
        {action}
      </header>
      <ol className="grid gap-x-6 gap-y-1.5 md:grid-cols-4">
        {steps.map((step) => (
          <li key={step.title} className="grid grid-cols-[auto_1fr] content-start items-center gap-x-2">
            <span role="img" aria-label={step.done ? "Done" : "To do"}>
              <StatusIcon status={step.done ? "completed" : step === next ? "in-progress" : "todo"} />
            </span>
            <h3 className={step.done ? "text-muted" : "font-medium"}>{step.title}</h3>
            <p
              className={classes(
                "col-start-2 text-xs text-pretty wrap-anywhere text-muted",
                step !== next && "max-md:hidden",
              )}
            >
              {step.detail}
            </p>
          </li>
        ))}
      </ol>
    </section>
  );
}
