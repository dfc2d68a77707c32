import { Ellipsis, Eraser, GitBranch, GitPullRequest, Play, RotateCcw, Square } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "../../convex/_generated/api";
import { convex } from "../backend/client";
import type { Issue } from "../backend/types";
import { type AgentChoice, AgentPickers } from "../pickers/agent-pickers";
import { Button, iconButtonClass } from "../ui/button";
import { Dialog, DialogFooter } from "../ui/dialog";
import { Labelled } from "../ui/form";
import { Menu } from "../ui/menu";
import { Refusal } from "../ui/states";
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

  const control = (name: "stop" | "retry" | "publish") => ({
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
      {can.stop && (
        <Button {...control("stop")}>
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
  const { target, run, error, pending } = useIssueEdit(issue);
  const { agent, model = null, effort = null } = issue;
  const [choice, setChoice] = useState<AgentChoice>({ agent, model, effort });
  const retry = (): Promise<boolean> =>
    run(() => convex.mutation(api.issues.retry, { ...target, ...choice }).then(onClose));
  return (
    <Dialog title={`Retry ${issue.key}`} onClose={onClose}>
      <div className="flex flex-col gap-4 px-5 pt-1 pb-5">
        <p className="text-muted">A new run carries on from the work done so far.</p>
        <AgentPickers
          look="field"
          value={choice}
          onChange={setChoice}
          frame={(label, picker) => <Labelled label={label}>{picker}</Labelled>}
        />
        <Refusal error={error} />
      </div>
      <DialogFooter>
        <Button onClick={onClose}>Cancel</Button>
        <Button look="primary" disabled={pending} onClick={retry}>
          Retry
        </Button>
      </DialogFooter>
    </Dialog>
  );
}

function ResetDialog({ issue, onClose }: ControlDialogProps): ReactNode {
  const { target, run, error, pending } = useIssueEdit(issue);
  const reset = (): Promise<boolean> => run(() => convex.mutation(api.issues.reset, target).then(onClose));
  return (
    <Dialog title={`Reset ${issue.key}?`} onClose={onClose}>
      <div className="flex flex-col gap-4 px-5 pt-1 pb-5">
        <p className="text-muted">
          The agent starts over from the description, with a new conversation and a new branch. Unpublished changes are
          left behind. This transcript stays readable.
        </p>
        <Refusal error={error} />
      </div>
      <DialogFooter>
        <Button onClick={onClose}>Cancel</Button>
        <Button look="danger" disabled={pending} onClick={reset}>
          Reset
        </Button>
      </DialogFooter>
    </Dialog>
  );
}
