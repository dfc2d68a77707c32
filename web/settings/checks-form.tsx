import type { ReactNode } from "react";
import { api } from "../../convex/_generated/api";
import { convex } from "../backend/client";
import type { Project } from "../backend/types";
import { TextField } from "../ui/form";
import { useWorkspace } from "../workspace/workspace";
import { SaveForm } from "./parts";

export function ChecksForm({ project }: { project: Project }): ReactNode {
  const { workspaceId, isAdmin } = useWorkspace();
  const saved = {
    ignoredChecks: project.ignoredChecks.join("\n"),
    trustedBots: project.trustedBots.join("\n"),
    deploymentEnvironment: project.deploymentEnvironment ?? "",
  };
  const save = ({ ignoredChecks, trustedBots, deploymentEnvironment }: Partial<typeof saved>): Promise<unknown> =>
    convex.mutation(api.projects.edit, {
      workspaceId,
      project: project.key,
      ignoredChecks: ignoredChecks?.split("\n"),
      trustedBots: trustedBots?.split(/[\s,]+/),
      deploymentEnvironment,
    });
  return (
    <SaveForm saved={saved} readOnly={!isAdmin} onSave={save}>
      {(values, set) => (
        <div className="grid gap-4 sm:grid-cols-2">
          <TextField
            label="Ignored checks"
            placeholder="codecov/*"
            hint="Jobs, workflows or statuses that never hold an issue back. One a line; * matches anything."
            code
            rows={3}
            value={values.ignoredChecks}
            onChange={(ignoredChecks) => set({ ignoredChecks })}
          />
          <TextField
            label="Trusted bots"
            placeholder="review-bot"
            hint="They may command the agent and approve, as people with write access do. One a line."
            code
            rows={3}
            value={values.trustedBots}
            onChange={(trustedBots) => set({ trustedBots })}
          />
          <TextField
            label="Deployment environment"
            placeholder="Any, production first"
            hint="Its deployments move merged issues."
            code
            value={values.deploymentEnvironment}
            onChange={(deploymentEnvironment) => set({ deploymentEnvironment })}
          />
        </div>
      )}
    </SaveForm>
  );
}
