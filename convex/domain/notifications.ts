import { literals } from "convex-helpers/validators";

export const vNotificationKind = literals(
  "plan",
  "permission",
  "waiting-for-input",
  "ready-for-review",
  "review-paused",
  "failed",
  "awaiting-human",
  "blocker-cancelled",
  "mention",
);
export type NotificationKind = typeof vNotificationKind.type;
