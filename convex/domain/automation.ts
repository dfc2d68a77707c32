import { type Infer, v } from "convex/values";

const vSwitches = v.object({
  createPr: v.boolean(),
  answerCi: v.boolean(),
  answerReviews: v.boolean(),
  /** Failed jobs are run once more before the agent hears of them. */
  rerunFailed: v.boolean(),
  /** Only comments that say `/slipway` reach the agent. */
  mentionOnly: v.boolean(),
});
export type Automation = Infer<typeof vSwitches>;

/** A project's switches, which an issue may override. One that is absent has its default. */
export const vAutomation = vSwitches.partial();

export const DEFAULT_AUTOMATION: Automation = {
  createPr: true,
  answerCi: true,
  answerReviews: true,
  rerunFailed: false,
  mentionOnly: false,
};

/** The settings that decide what GitHub's facts mean for an issue. */
export interface Rules extends Automation {
  ignoredChecks: string[];
  trustedBots: string[];
}
