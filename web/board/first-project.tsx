import type { ReactNode } from "react";
import { NewProjectForm } from "../settings/new-project-form";
import { Logo } from "../ui/logo";
import { Loading } from "../ui/states";
import { Checklist } from "./checklist";
import { useSteps } from "./use-steps";

export function FirstProject(): ReactNode {
  const steps = useSteps()?.steps;
  if (!steps) return <Loading />;
  return (
    <div className="flex flex-1 flex-col gap-6 overflow-y-auto p-3 sm:px-4">
      <div className="m-auto flex w-full max-w-md flex-col items-center pt-4">
        <Logo size={44} />
        <h1 className="mt-4 text-xl font-semibold tracking-tight">Add your first project</h1>
        <p className="mt-1 mb-6 text-center text-pretty text-muted">
          A project is a repository. Write an issue for it, and an agent turns the issue into a pull request while you
          watch.
        </p>
        <div className="panel w-full rounded-xl p-5">
          <NewProjectForm />
        </div>
      </div>
      <Checklist steps={Object.values(steps)} />
    </div>
  );
}
