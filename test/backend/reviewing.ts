import { api } from "../../convex/_generated/api";
import { PUSHED, team } from "./fixture";
import { sha } from "./github";

/** Long enough for an active pull request to be polled, and for a burst of comments to end. */
export const POLL = 16_000;
export const BURST = 3000;

/** A team with one issue whose pull request has just opened, and whose CI has said nothing yet. */
export async function inReview({ green = false, ...project } = {}) {
  const world = await team({ project });
  const { owner, host, github, pass } = world;
  github.green = green;
  const { issue, pull } = await world.published();
  let commits = 0;
  return {
    ...{ ...world, issue, pull },
    view: () => owner.view(issue),
    status: () => owner.status(issue),
    ask: (fn, args) => owner.ask(fn, { issue, ...args }),
    followUps: async () => (await owner.entries(issue)).filter(({ author }) => author === "Slipway"),

    /** Delivers events, and lets the reads that they prompt finish. */
    async hear(...events) {
      for (const event of events) await github.deliver(event);
      await pass();
    },

    /** The queued run, from its claim to its end. Resolves to what the agent was told. */
    async agent({ pushes = true, says = "Done." } = {}) {
      await host.beat();
      const run = await host.claim();
      const told = await run.read();
      await run.report({ type: "entry", key: "answer", entry: { type: "text", text: says } });
      if (pushes) {
        github.push(pull, sha(++commits), "owner");
        await run.report({ ...PUSHED, sha: pull.head.sha });
      }
      await run.end();
      await pass();
      return told;
    },

    async statuses() {
      const { page } = await owner.ask(api.issues.timeline, { issue, paginationOpts: { numItems: 200, cursor: null } });
      return page.flatMap(({ event }) => event.to ?? []).reverse();
    },
  };
}
