import type { Id } from "../_generated/dataModel";
import type { MutationCtx } from "../_generated/server";

export const GITHUB = "GitHub";

/** `text` completes a sentence that begins with the actor's name. */
export async function note(ctx: MutationCtx, issueId: Id<"issues">, actor: string, text: string): Promise<void> {
  await ctx.db.insert("timeline", { issueId, actor, event: { type: "note", text } });
}
