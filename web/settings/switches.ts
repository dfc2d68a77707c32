import type { Automation } from "../../convex/domain/automation";
import type { Repository } from "../../convex/domain/repository";

interface Wording {
  label: string;
  hint: string;
}

const WORDING: Record<keyof Automation, Wording> = {
  createPr: {
    label: "Create pull requests",
    hint: "Publish after each turn that changed something. When off, a person decides when.",
  },
  answerCi: { label: "Answer CI failures", hint: "A failure returns to the agent with its logs." },
  rerunFailed: { label: "Re-run failed jobs once", hint: "Only a job that fails twice reaches the agent." },
  answerReviews: { label: "Answer reviews", hint: "Requested changes and comments return to the agent." },
  mentionOnly: { label: "Only /slipway comments", hint: "A comment reaches the agent only if it says /slipway." },
};

/** The switches that mean something for this repository. Only GitHub has checks and reviews. */
export function switchesFor({ kind }: Repository): (Wording & { name: keyof Automation })[] {
  const names = kind === "github" ? (Object.keys(WORDING) as (keyof Automation)[]) : (["createPr"] as const);
  return names.map((name) => ({ name, ...WORDING[name] }));
}
