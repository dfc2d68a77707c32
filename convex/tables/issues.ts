import { defineTable } from "convex/server";
import { v } from "convex/values";
import { vAutomation } from "../domain/automation";
import { vPullRequestState } from "../domain/pullRequest";
import { vRunStatus } from "../domain/run";
import { vPriority } from "../domain/scheduling";
import { vColumn, vStatus } from "../domain/status";
import { vAttachment } from "../domain/transcript";

export const issueTables = {
  /** Apart from the project, so that creating an issue re-runs nothing that reads projects. */
  issueCounters: defineTable({ projectId: v.id("projects"), last: v.number() }).index("by_project", ["projectId"]),

  /** The card. People write the first group of fields, and `reconcile` alone the second. */
  issues: defineTable({
    workspaceId: v.id("workspaces"),
    projectId: v.id("projects"),
    key: v.string(),
    title: v.string(),
    creatorId: v.id("users"),
    agent: v.string(),
    model: v.optional(v.string()),
    effort: v.optional(v.string()),
    priority: vPriority,
    labels: v.array(v.string()),
    assigneeId: v.optional(v.id("users")),
    baseBranch: v.optional(v.string()),
    pinnedHostId: v.optional(v.id("hosts")),
    automation: vAutomation,

    status: vStatus,
    column: vColumn,
    movedAt: v.number(),
    reason: v.optional(v.string()),
    runStatus: v.optional(vRunStatus),
    heldUntil: v.optional(v.number()),
    pullRequests: v.array(
      v.object({ number: v.number(), url: v.string(), state: vPullRequestState, status: v.optional(vStatus) }),
    ),
  })
    .index("by_workspace_key", ["workspaceId", "key"])
    .index("by_workspace_column", ["workspaceId", "column", "movedAt"])
    .index("by_project_column", ["projectId", "column", "movedAt"])
    .index("by_column", ["column"]),

  /** Apart from the card, so that listing issues never reads a body. `briefed`: this text is in the conversation. */
  descriptions: defineTable({
    issueId: v.id("issues"),
    body: v.string(),
    attachments: v.array(vAttachment),
    briefed: v.boolean(),
  }).index("by_issue", ["issueId"]),
};
