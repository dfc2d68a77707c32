import { useQuery } from "convex/react";
import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useSearchParams } from "wouter";
import { api } from "../../convex/_generated/api";
import { issuePath } from "../../convex/domain/names";
import type { Issue } from "../backend/types";
import { Changes } from "../changes/changes";
import { DiffStat } from "../changes/diff-line";
import { buttonClass } from "../ui/button";
import { classes } from "../ui/classes";
import { EmptyState, Loading } from "../ui/states";
import { useTitle } from "../ui/use-title";
import { capitalize } from "../ui/words";
import { boardPath } from "../workspace/paths";
import { useWorkspace } from "../workspace/workspace";
import { Conversation } from "./conversation";
import { Description } from "./description";
import { IssueHeader } from "./issue-header";
import { Sidebar } from "./sidebar";
import { Timeline } from "./timeline";

/** Details is a tab only where there is no room for the sidebar. */
const TABS = ["conversation", "description", "changes", "timeline", "details"] as const;
type Tab = (typeof TABS)[number];

export function IssuePage({ issueKey }: { issueKey: string }): ReactNode {
  const { workspaceId, slug } = useWorkspace();
  const issue = useQuery(api.issues.view, { workspaceId, issue: issueKey });
  const [search] = useSearchParams();
  useTitle(issue ? `${issue.key} ${issue.title}` : issueKey);

  if (issue === undefined) return <Loading />;
  if (issue === null) {
    const action = (
      <Link href={boardPath(slug)} className={buttonClass()}>
        Go to the board
      </Link>
    );
    return (
      <EmptyState icon={<SearchX />} title={`There is no ${issueKey}`} action={action}>
        Check the id, or look for the issue on the board.
      </EmptyState>
    );
  }

  const tab =
    TABS.find((each) => each === search.get("tab")) ?? (issue.status === "draft" ? "description" : "conversation");
  return (
    <div className="flex min-h-0 flex-1">
      <div className="flex min-w-0 flex-1 flex-col bg-surface">
        <IssueHeader issue={issue} />
        <Tabs issue={issue} current={tab} />
        {tab === "conversation" && <Conversation issue={issue} />}
        {tab === "description" && <Description issue={issue} />}
        {tab === "changes" && <Changes issue={issue} />}
        {tab === "timeline" && <Timeline issue={issue.key} />}
        {tab === "details" && <Sidebar issue={issue} className="flex-1" />}
      </div>
      {tab !== "details" && <Sidebar issue={issue} className="w-78 shrink-0 border-l max-lg:hidden" />}
    </div>
  );
}

function Tabs({ issue, current }: { issue: Issue; current: Tab }): ReactNode {
  const { slug } = useWorkspace();
  return (
    <nav
      aria-label="Issue"
      className="flex shrink-0 gap-3.5 overflow-x-auto border-b px-4 max-sm:text-xs sm:gap-5 sm:px-6"
    >
      {TABS.map((tab) => (
        <Link
          key={tab}
          href={`${issuePath(slug, issue.key)}?tab=${tab}`}
          replace
          aria-current={tab === current ? "page" : undefined}
          className={classes(
            "flex h-9 items-center gap-2 border-b-2 pt-0.5 font-medium -outline-offset-2 hover:text-ink",
            tab === current ? "border-accent" : "border-transparent text-muted",
            tab === "details" && tab !== current && "lg:hidden",
          )}
        >
          {capitalize(tab)}
          {tab === "changes" && issue.changes && (
            <span className="max-sm:hidden">
              <DiffStat {...issue.changes} />
            </span>
          )}
        </Link>
      ))}
    </nav>
  );
}
