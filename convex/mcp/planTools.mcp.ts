import * as z from "zod/mini";
import { api } from "../_generated/api";
import { findPlan } from "../client/plans.client";
import { requireReview, reviewJson } from "../client/reviews.client";
import { afterChange } from "./issueTools.mcp";
import { issueId, serial, type Tool, text, tool } from "./tool.mcp";

export function planTools(): Tool[] {
  const issue = issueId();
  const version = serial("The version that get_plan gave. It is refused if the plan has changed since");
  return [
    tool(
      "get_plan",
      "reads",
      "Read the plan that an issue's agent wrote before building. A plan waits for a decision while its issue is planning, in the column needs-you.",
      { issue, version: z.optional(serial("An earlier version, in place of the current one")) },
      (session, { issue, version }) => findPlan(session, issue, version),
    ),
    tool(
      "approve_plan",
      "changes",
      "Approve an issue's plan in the user's name, which starts the build. Read it with get_plan first, and approve only if the user has said so or left that to you.",
      { issue, version },
      async (session, input) => {
        await session.client.mutation(api.plans.approve, { ...session.scope, ...input });
        return afterChange(session, input.issue);
      },
    ),
    tool(
      "reject_plan",
      "changes",
      "Send an issue's plan back to its agent, which writes a new version.",
      { issue, version, text: text("What should change, and why") },
      async (session, input) => {
        await session.client.mutation(api.plans.sendBack, { ...session.scope, ...input });
        return afterChange(session, input.issue);
      },
    ),
    tool(
      "get_review",
      "reads",
      "Read the reviewer agent's latest verdict on an issue's plan or pull request, with its findings by file and line. Reviews are numbered from 1. People's reviews are in get_issue.",
      { issue, number: z.optional(serial("An earlier review, in place of the latest")) },
      async (session, { issue, number }) => reviewJson(await requireReview(session, issue, number)),
    ),
  ];
}
