import { FolderGit2, Layers, X } from "lucide-react";
import { type ReactNode, useCallback } from "react";
import { useSearchParams } from "wouter";
import { repositoryName } from "../../convex/domain/repository";
import type { ManualStatus } from "../../convex/domain/status";
import type { Card } from "../backend/types";
import { IconButton } from "../ui/button";
import { onDemand } from "../ui/on-demand";
import { Picker } from "../ui/picker";
import { Callout, EmptyState } from "../ui/states";
import { useAttempt } from "../ui/use-attempt";
import { useTitle } from "../ui/use-title";
import { useWorkspace } from "../workspace/workspace";
import { Board } from "./board";
import { moveCard } from "./moves";
import { Readiness } from "./readiness";

const FirstProject = onDemand<object>(async () => (await import("./first-project")).FirstProject);

export function BoardPage(): ReactNode {
  const { workspaceId, projects, isAdmin } = useWorkspace();
  const [search, setSearch] = useSearchParams();
  const project = search.get("project")?.toUpperCase() || null;
  const { run, error, dismiss } = useAttempt();
  const move = useCallback(
    (card: Card, to: ManualStatus) => run(() => moveCard(workspaceId, card, to)),
    [run, workspaceId],
  );
  useTitle("Board");

  if (projects?.length === 0) {
    if (isAdmin) return <FirstProject />;
    return (
      <EmptyState icon={<FolderGit2 />} title="No project yet">
        Ask an admin to add a repository. The board appears here as soon as they do.
      </EmptyState>
    );
  }

  const options = [
    { value: null, label: "All projects", icon: <Layers className="text-muted" /> },
    ...(projects ?? []).map(({ key, repository }) => ({
      value: key,
      label: key,
      hint: repositoryName(repository),
      icon: <FolderGit2 className="text-muted" />,
    })),
  ];
  const close = (
    <IconButton label="Dismiss" onClick={dismiss}>
      <X />
    </IconButton>
  );
  return (
    <>
      <div className="flex flex-col gap-2 px-3 pt-3 sm:px-4">
        <div className="flex items-center gap-3">
          <h1 className="text-base font-semibold">Board</h1>
          <Picker
            label="Project"
            options={options}
            value={project}
            onChange={(key) => setSearch(key ? { project: key } : {})}
          />
        </div>
        <Readiness />
        {error && (
          <Callout tone="bad" role="alert" action={close}>
            {error}
          </Callout>
        )}
      </div>
      <Board project={project ?? undefined} onMove={move} />
    </>
  );
}
