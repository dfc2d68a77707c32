import { Brain, Circle, CircleCheck, CircleDot, Info, ListChecks } from "lucide-react";
import { memo, type ReactNode } from "react";
import type { Entry, PlacedEntry } from "../../convex/domain/transcript";
import { Markdown } from "../markdown/markdown";
import { classes } from "../ui/classes";
import { CodeSpans } from "../ui/code-spans";
import { inOrder } from "../ui/in-order";
import { Callout } from "../ui/states";
import { Fold } from "./fold";
import { Message } from "./message";
import { Question } from "./question";
import type { Replies } from "./replies";
import { ToolCall } from "./tool-call";

interface EntryViewProps {
  placed: PlacedEntry;
  /** Whether the run that wrote it is still under way. */
  live: boolean;
  /** Undefined until the reader has folded or unfolded it. */
  unfolded: boolean | undefined;
  onToggle(position: number, open: boolean): void;
  replies: Replies | undefined;
}

export const EntryView = memo(function EntryView(props: EntryViewProps): ReactNode {
  const { type } = props.placed.entry;
  return <div className={type === "tool" || type === "thought" ? undefined : "py-2"}>{renderEntry(props)}</div>;
});

function renderEntry({
  placed: { entry, at, position },
  live,
  unfolded,
  onToggle,
  replies,
}: EntryViewProps): ReactNode {
  const toggle = (open: boolean): void => onToggle(position, open);
  switch (entry.type) {
    case "text":
      return <Markdown text={entry.text} />;
    case "thought":
      return (
        <Fold icon={<Brain />} title="Thinking" open={unfolded ?? false} onToggle={toggle}>
          <div className="mb-2 ml-1.5 border-l pl-3.5 text-muted">
            <Markdown text={entry.text} />
          </div>
        </Fold>
      );
    case "tool":
      return <ToolCall tool={entry} live={live} unfolded={unfolded} onToggle={toggle} />;
    case "plan":
      return <Plan steps={entry.steps} />;
    case "notice":
      return <Notice level={entry.level} text={entry.text} />;
    case "message":
      return <Message message={entry} at={at} replies={replies} />;
    case "question":
      return <Question question={entry} replies={replies} />;
  }
}

function Notice({ level, text }: { level: "info" | "error"; text: string }): ReactNode {
  if (level === "error") {
    return (
      <Callout tone="bad">
        <CodeSpans text={text} />
      </Callout>
    );
  }
  return (
    <div className="flex gap-2 text-muted">
      <Info className="mt-0.75" />
      <p className="min-w-0 wrap-anywhere whitespace-pre-wrap">
        <CodeSpans text={text} />
      </p>
    </div>
  );
}

const STEP_ICONS = {
  pending: <Circle role="img" aria-label="To do" className="text-muted" />,
  in_progress: <CircleDot role="img" aria-label="In progress" className="text-accent" />,
  completed: <CircleCheck role="img" aria-label="Done" className="text-good" />,
};

function Plan({ steps }: Pick<Extract<Entry, { type: "plan" }>, "steps">): ReactNode {
  const done = steps.filter(({ status }) => status === "completed").length;
  return (
    <div className="rounded-lg border px-3 py-2.5">
      <div className="mb-1.5 flex items-center gap-2 font-medium">
        <ListChecks className="text-muted" /> Plan
        <span className="ml-auto text-xs font-normal text-muted tabular-nums">
          {done} of {steps.length}
        </span>
      </div>
      <ol aria-label="Plan" className="flex flex-col gap-1">
        {inOrder(steps, ({ text, status }) => (
          <li className={classes("flex gap-2 wrap-anywhere", status === "completed" && "text-muted")}>
            <span className="mt-0.75">{STEP_ICONS[status]}</span>
            {text}
          </li>
        ))}
      </ol>
    </div>
  );
}
