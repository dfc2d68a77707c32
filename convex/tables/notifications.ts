import { defineTable } from "convex/server";
import { v } from "convex/values";
import { vNotificationKind } from "../domain/notifications";

export const notificationTables = {
  /** One person's copy of an event. It names the issue itself, so that an inbox is not re-read when a card changes. */
  notifications: defineTable({
    workspaceId: v.id("workspaces"),
    userId: v.id("users"),
    issueKey: v.string(),
    issueTitle: v.string(),
    kind: vNotificationKind,
    text: v.string(),
    unread: v.boolean(),
  })
    .index("by_inbox", ["userId", "workspaceId"])
    .index("by_unread", ["userId", "workspaceId", "unread"])
    .index("by_unread_issue", ["userId", "workspaceId", "unread", "issueKey"]),

  /** Who has written on an issue, or been mentioned there. */
  followers: defineTable({ issueId: v.id("issues"), userId: v.id("users") }).index("by_issue_user", [
    "issueId",
    "userId",
  ]),
};
