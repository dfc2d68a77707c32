import type { OptimisticLocalStore } from "convex/browser";
import type { FunctionArgs } from "convex/server";
import { api } from "../../convex/_generated/api";
import { convex } from "../backend/client";
import type { Issue } from "../backend/types";
import { type Attempt, useAttempt } from "../ui/use-attempt";
import { useWorkspace } from "../workspace/workspace";

type Edit = Omit<FunctionArgs<typeof api.issues.edit>, "workspaceId" | "issue">;
type Settings = Omit<Edit, "title" | "body" | "basedOn" | "attachments">;

interface IssueEdit extends Attempt {
  /** Names the issue in any of its mutations. */
  target: Pick<FunctionArgs<typeof api.issues.edit>, "workspaceId" | "issue">;
  /** For text, which stays in its field until the backend has it. */
  save(change: Edit): Promise<boolean>;
  /** For settings, which show at once and go back if they are refused. */
  edit(change: Settings): Promise<boolean>;
  /** A mutation's options that do the same for any change. */
  showing(change: (issue: Issue) => Partial<Issue>): { optimisticUpdate(store: OptimisticLocalStore): void };
}

export function useIssueEdit(issue: Issue): IssueEdit {
  const attempt = useAttempt();
  const target = { workspaceId: useWorkspace().workspaceId, issue: issue.key };

  const showing: IssueEdit["showing"] = (change) => ({
    optimisticUpdate(store) {
      for (const { args, value } of store.getAllQueries(api.issues.view)) {
        if (value?._id === issue._id) store.setQuery(api.issues.view, args, { ...value, ...change(value) });
      }
    },
  });

  function edit(change: Settings): Promise<boolean> {
    // An edit clears a field with null, and an issue lacks the field.
    const shown = Object.fromEntries(Object.entries(change).map(([name, value]) => [name, value ?? undefined]));
    const options = showing(() => shown);
    return attempt.run(() => convex.mutation(api.issues.edit, { ...target, ...change }, options));
  }

  const save = (change: Edit): Promise<boolean> =>
    attempt.run(() => convex.mutation(api.issues.edit, { ...target, ...change }));
  return { ...attempt, target, save, edit, showing };
}
