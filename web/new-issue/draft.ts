import type { Id } from "../../convex/_generated/dataModel";
import { AUTOPILOT } from "../../convex/domain/automation";
import { parseLabel } from "../../convex/domain/board";
import { parseIssueKey } from "../../convex/domain/names";
import type { Priority } from "../../convex/domain/scheduling";
import type { Attachment } from "../../convex/domain/transcript";
import type { AgentChoice } from "../pickers/agent-pickers";

/** What each way of working overrides of the project's switches. */
export const WORKFLOWS = {
  project: {},
  "plan-first": { planFirst: true, agentApprovesPlans: false },
  autopilot: AUTOPILOT,
};

export interface Draft {
  project?: string;
  choice?: AgentChoice;
  title: string;
  body: string;
  priority: Priority;
  assigneeId: Id<"users"> | null;
  workflow: keyof typeof WORKFLOWS;
  labels: string[];
  attachments: Attachment[];
  blockedBy: string[];
}

export const EMPTY: Draft = {
  title: "",
  body: "",
  priority: "medium",
  assigneeId: null,
  workflow: "project",
  labels: [],
  attachments: [],
  blockedBy: [],
};

export function withBlocker(keys: string[], word: string): string[] {
  return [...new Set([...keys, parseIssueKey(word)])];
}

export function withLabel(labels: string[], word: string): string[] {
  return [...new Set([...labels, parseLabel(word)])];
}
