import { X } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "../ui/button";
import { preference } from "../ui/preference";
import { Callout } from "../ui/states";
import { useWorkspace } from "../workspace/workspace";
import { Checklist } from "./checklist";
import { useSteps } from "./use-steps";

/** The checklist until the first pull request, and after it a warning for whatever has come undone. */
export function Readiness(): ReactNode {
  const checklist = preference(`checklist:${useWorkspace().workspaceId}`, ["shown", "hidden"]);
  const wanted = checklist.use() === "shown";
  const { steps, delivered } = useSteps() ?? {};
  if (!steps) return null;
  if (wanted && !delivered) {
    const hide = (
      <IconButton label="Hide this list" onClick={() => checklist.set("hidden")}>
        <X />
      </IconButton>
    );
    return <Checklist steps={Object.values(steps)} action={hide} />;
  }
  return [steps.github, steps.agent]
    .filter(({ done }) => !done)
    .map(({ title, detail }) => (
      <Callout key={title} tone="warn">
        {detail}
      </Callout>
    ));
}
