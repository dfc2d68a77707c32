import type { Doc } from "../_generated/dataModel";
import type { MutationCtx } from "../_generated/server";
import { briefText } from "./issues";
import { addMessage, pendingMessages, updateMessage } from "./messages";
import { descriptionOf } from "./state";

/** Puts the issue's text into the conversation, unless it is there as it now reads. */
export async function recordBrief(
  ctx: MutationCtx,
  issue: Doc<"issues">,
  { transcriptId }: Doc<"work">,
  author: string,
): Promise<void> {
  const description = await descriptionOf(ctx, issue._id);
  if (description.briefed) return;
  await ctx.db.patch(description._id, { briefed: true });
  for (const stale of await pendingMessages(ctx, issue._id)) {
    if (stale.kind === "brief") await updateMessage(ctx, stale, { delivery: "dropped" });
  }
  const [text, { attachments }] = [briefText(issue, description), description];
  await addMessage(ctx, { issueId: issue._id, transcriptId, kind: "brief", author, text, attachments });
}
