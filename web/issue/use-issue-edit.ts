import type { FunctionArgs } from "convex/server";
import { api } from "../../convex/_generated/api";
import { convex } from "../backend/client";
import type { Issue } from "../backend/types";
import { type Attempt, useAttempt } from "../ui/use-attempt";
import { useWorkspace } from "../workspace/workspace";

type Edit = Omit<FunctionArgs<typeof api.issues.edit>, "workspaceId" | "issue">;

interface IssueEdit extends Attempt {
  /** Names the issue in any of its mutations. */
  target: Pick<FunctionArgs<typeof api.issues.edit>, "workspaceId" | "issue">;
  edit(change: Edit): Promise<boolean>;
}

export function useIssueEdit(issue: Issue): IssueEdit {
  const attempt = useAttempt();
  const target = { workspaceId: useWorkspace().workspaceId, issue: issue.key };
  const edit = (change: Edit): Promise<boolean> =>
    attempt.run(() => convex.mutation(api.issues.edit, { ...target, ...change }));
  return { ...attempt, target, edit };
}
