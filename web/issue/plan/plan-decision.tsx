import { Check, CornerUpLeft, Pencil } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "../../../convex/_generated/api";
import { convex } from "../../backend/client";
import type { Issue } from "../../backend/types";
import { Button } from "../../ui/button";
import { Form } from "../../ui/form";
import { isCommandEnter, takeFocus } from "../../ui/keys";
import { Refusal } from "../../ui/states";
import { useDraft } from "../../ui/use-draft";
import { Actions } from "../actions";
import { useIssueEdit } from "../use-issue-edit";

interface PlanDecisionProps {
  issue: Issue;
  plan: NonNullable<Issue["plan"]>;
  onEdit(): void;
  onSentBack(): void;
}

/** Large enough for a thumb. */
const BUTTON = "max-sm:h-11 max-sm:grow max-sm:text-base";

/** Stays at the foot of the page while the plan scrolls. */
export function PlanDecision({ issue, plan: { version }, onEdit, onSentBack }: PlanDecisionProps): ReactNode {
  const { target, run, pending, error } = useIssueEdit(issue);
  const [comments, setComments] = useDraft<string | null>(`send-back:${issue._id}`, null);
  const ready = !pending && Boolean(comments?.trim());

  async function sendBack(): Promise<void> {
    if (!ready || !comments) return;
    if (!(await run(() => convex.mutation(api.plans.sendBack, { ...target, version, text: comments })))) return;
    setComments(() => null);
    onSentBack();
  }

  return (
    <div className="shrink-0 border-t bg-canvas">
      <Form className="mx-auto flex max-w-4xl flex-col gap-2 px-4 py-3 sm:px-6" onSubmit={sendBack}>
        <Refusal error={error} />
        {comments === null ? (
          <div className="flex items-center gap-2">
            <p className="flex-1 text-muted max-sm:hidden">No code is written until the plan is approved.</p>
            <Actions
              className={BUTTON}
              disabled={pending}
              actions={[
                { label: "Edit", keys: "E", icon: <Pencil />, run: onEdit },
                { label: "Send back", keys: "B", icon: <CornerUpLeft />, run: () => setComments(() => "") },
                {
                  label: "Approve",
                  title: `Approve plan version ${version}`,
                  warning: "The agent then starts to build it.",
                  keys: "A",
                  icon: <Check />,
                  primary: true,
                  run: () => run(() => convex.mutation(api.plans.approve, { ...target, version })),
                },
              ]}
            />
          </div>
        ) : (
          <>
            <textarea
              ref={takeFocus}
              aria-label="Comments"
              placeholder="What should change in the plan?"
              dir="auto"
              className="input field-sizing-content max-h-[30vh] min-h-16 resize-none text-base"
              value={comments}
              onChange={(event) => setComments(() => event.target.value)}
              onKeyDown={(event) => isCommandEnter(event) && sendBack()}
            />
            <div className="flex justify-end gap-2">
              <Button className={BUTTON} onClick={() => setComments(() => null)}>
                Cancel
              </Button>
              <Button type="submit" look="primary" className={BUTTON} disabled={!ready}>
                Send back
              </Button>
            </div>
          </>
        )}
      </Form>
    </div>
  );
}
