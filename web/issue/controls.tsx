import { Ellipsis, Eraser, GitBranch, GitPullRequest, Play, RotateCcw, Square } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "../../convex/_generated/api";
import { convex } from "../backend/client";
import type { Issue } from "../backend/types";
import { type AgentChoice, AgentPickers } from "../pickers/agent-pickers";
import { ActionDialog } from "../ui/action-dialog";
import { Button, iconButtonClass } from "../ui/button";
import { Labelled } from "../ui/form";
import { Menu } from "../ui/menu";
import type { Attempt } from "../ui/use-attempt";
import { useIssueEdit } from "./use-issue-edit";

/** `attempt` is the header's, which has room to show a refusal. */
export function Controls({ issue, attempt: { run, pending } }: { issue: Issue; attempt: Attempt }): ReactNode {
  const { target } = useIssueEdit(issue);
  const [dialog, setDialog] = useState<"retry" | "reset">();
  const { can, status } = issue;
  const close = (): void => setDialog(undefined);

  if (status === "draft") {
    return (
      <Button look="primary" onClick={() => run(() => convex.mutation(api.issues.move, { ...target, to: "todo" }))}>
        <Play /> Start
      </Button>
    );
  }

  const control = (name: "stop" | "resume" | "retry" | "publish") => ({
    disabled: pending,
    onClick: () => run(() => convex.mutation(api.issues[name], target)),
  });
  const stuck = can.retry && issue.column === "needs-you" && issue.runStatus !== "running";
  const retryWith = { label: "Retry with…", icon: <RotateCcw />, onSelect: () => setDialog("retry") };
  const reset = { label: "Reset…", icon: <Eraser />, onSelect: () => setDialog("reset") };
  const onGitHub = issue.project.repository.kind === "github";
  return (
    <>
      {can.publish && (
        <Button look="primary" {...control("publish")}>
          {onGitHub ? <GitPullRequest /> : <GitBranch />}
          {onGitHub ? "Create PR" : "Push branch"}
        </Button>
      )}
      {can.retry && status === "held" && (
        <Button {...control("retry")}>
          <Play /> Resume now
        </Button>
      )}
      {stuck && (
        <Button {...control("retry")}>
          <RotateCcw /> Retry
        </Button>
      )}
      {can.resume && (
        <Button title="Let CI failures and reviews reach the agent again" {...control("resume")}>
          <Play /> Resume
        </Button>
      )}
      {(can.stop || can.suspend) && (
        <Button title={can.stop ? undefined : "Take the branch over: no more automatic fixes"} {...control("stop")}>
          <Square className="size-2.5 fill-current" /> Stop
        </Button>
      )}
      <Menu
        label="More actions"
        groups={() => [can.retry ? [retryWith, reset] : [reset]]}
        className={iconButtonClass("secondary")}
        align="end"
      >
        <Ellipsis />
      </Menu>
      {dialog === "retry" && <RetryDialog issue={issue} onClose={close} />}
      {dialog === "reset" && <ResetDialog issue={issue} onClose={close} />}
    </>
  );
}

interface ControlDialogProps {
  issue: Issue;
  onClose(): void;
}

function RetryDialog({ issue, onClose }: ControlDialogProps): ReactNode {
  const { target } = useIssueEdit(issue);
  const { agent, model = null, effort = null } = issue;
  const [choice, setChoice] = useState<AgentChoice>({ agent, model, effort });
  const retry = (): Promise<unknown> => convex.mutation(api.issues.retry, { ...target, ...choice });
  return (
    <ActionDialog title={`Retry ${issue.key}`} action="Retry" onConfirm={retry} onClose={onClose}>
      <p className="text-muted">A new run carries on from the work done so far.</p>
      <AgentPickers
        look="field"
        value={choice}
        onChange={setChoice}
        frame={(label, picker) => <Labelled label={label}>{picker}</Labelled>}
      />
    </ActionDialog>
  );
}

function ResetDialog({ issue, onClose }: ControlDialogProps): ReactNode {
  const { target } = useIssueEdit(issue);
  const reset = (): Promise<unknown> => convex.mutation(api.issues.reset, target);
  return (
    <ActionDialog title={`Reset ${issue.key}?`} action="Reset" danger onConfirm={reset} onClose={onClose}>
      <p className="text-muted">
        The agent starts over from the description, with a new conversation and a new branch. Unpublished changes are
        left behind. This transcript stays readable.
      </p>
    </ActionDialog>
  );
}
