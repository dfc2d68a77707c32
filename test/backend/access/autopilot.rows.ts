import { api } from "../../../convex/_generated/api";
import { PUSHED } from "../fixture";
import { ADMINS, anIssue, inWorkspace, MEMBERS, OWN_ONLY, PRIVATE, VIEWERS } from "./entitled";

async function claimNew(s, automation) {
  s.subject = await s.owner.create({ title: PRIVATE, priority: "urgent", automation });
  return s.host.claim();
}

async function planned(s) {
  const run = await claimNew(s, { planFirst: true });
  await run.report({ type: "plan", text: PRIVATE });
  await run.end();
}

const published = (automation) => async (s) => {
  const run = await claimNew(s, automation);
  await run.read();
  await run.report(PUSHED);
  await run.end();
  await s.pass();
};

async function reviewPaused(s) {
  await published({ autoReview: true })(s);
  for (const _ of [1, 2]) await (await s.host.claim()).end();
}

async function approved(s) {
  await published({})(s);
  await s.owner.ask(api.reviews.approve, aCommit(s));
}

const aPlan = (more) => (s) => ({ issue: s.subject, version: 1, ...more });
const aPull = (s) => ({ issue: s.subject, url: s.github.pulls[0].html_url });
const aCommit = (s) => ({ ...aPull(s), sha: PUSHED.sha });

export const rows = {
  "plans:list": inWorkspace(VIEWERS, anIssue),
  "plans:approve": inWorkspace(MEMBERS, aPlan(), { prepare: planned }),
  "plans:sendBack": inWorkspace(MEMBERS, aPlan({ text: "No." }), { prepare: planned }),
  "plans:edit": inWorkspace(MEMBERS, aPlan({ text: "Another." }), { prepare: planned }),
  "reviews:list": inWorkspace(VIEWERS, anIssue),
  "reviews:approve": inWorkspace(MEMBERS, aCommit, { prepare: published({}) }),
  "reviews:continueWithHuman": inWorkspace(MEMBERS, aCommit, { prepare: reviewPaused }),
  "reviews:retry": inWorkspace(MEMBERS, aPull, { prepare: reviewPaused }),
  "reviews:merge": inWorkspace(MEMBERS, aCommit, { prepare: approved }),
  "issues:freshSession": inWorkspace(MEMBERS, (s) => ({ issue: s.subject }), { prepare: published({}) }),
  "pausing:set": inWorkspace(ADMINS, () => ({ paused: true }), OWN_ONLY),
  "pausing:status": inWorkspace(VIEWERS, () => ({ project: "ENG" })),
};
