import { Hono } from "hono";
import { html, raw } from "hono/html";
import { jobLog } from "./payloads/checks";
import { mergePull, trialMerge } from "./pulls";
import { type PullRequest, requirePull, requireRepository, type Site, slugOf, TEAMMATE, withId } from "./state";

const STYLE = `
  :root { color-scheme: light dark; --line: #8884; --green: #1a7f37; }
  body { max-width: 56rem; margin: 0 auto; padding: 1.5rem; font: 15px/1.5 system-ui, sans-serif; }
  aside { padding: .5rem 1rem; border-radius: 8px; background: #d4a72c33; }
  h1 { margin: 1.5rem 0 .5rem; font-size: 1.6rem; line-height: 1.25; }
  h1 small { font: inherit; font-weight: 400; opacity: .7; }
  code, pre { font: 13px/1.6 ui-monospace, monospace; }
  .state { margin-right: .5rem; padding: .25rem .75rem; border-radius: 1rem; color: white; background: #59636e; }
  .Open { background: var(--green); } .Merged { background: #8250df; } .Closed { background: #cf222e; }
  .body, pre { margin: 1.25rem 0; border: 1px solid var(--line); border-radius: 8px; white-space: pre-wrap; overflow-wrap: anywhere; }
  .body { padding: 1rem; }
  pre { overflow: hidden; } pre span { display: block; padding: 0 1rem; }
  pre .file { padding-block: .5rem; font-weight: 600; background: #8882; }
  .added { background: #2ea04326; } .removed { background: #f8514926; } .hunk { background: #388bfd1a; }
  button { padding: .5rem 1.25rem; border: 0; border-radius: 8px; font: inherit; font-weight: 600; color: white; background: var(--green); cursor: pointer; }
`;

const LINE_KINDS: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };

/** What the `html_url` of a pull request, and of a workflow's job, shows. */
export function pageRoutes(site: Site): Hono {
  return new Hono()
    .get("/:owner/:name/actions/runs/:run/job/:id", (c) => {
      const jobs = requireRepository(site, slugOf(c.req.param())).suites.flatMap(({ runs }) => runs);
      const job = withId(jobs, c.req.param("id"));
      return c.html(
        frame(
          job.name,
          html`<h1>${job.name} <small>${job.conclusion ?? "running"}</small></h1><pre class="body">${jobLog(job)}</pre>`,
        ),
      );
    })
    .get("/:owner/:name/pull/:number", (c) => {
      return c.html(page(requirePull(site, slugOf(c.req.param()), c.req.param("number"))));
    })
    .post("/:owner/:name/pull/:number", (c) => {
      const pull = requirePull(site, slugOf(c.req.param()), c.req.param("number"));
      if (!pull.merge) mergePull(site, pull, TEAMMATE, { merge_method: "squash" });
      return c.redirect(c.req.path, 303);
    });
}

function page(pull: PullRequest) {
  const { repository, title, number, head, base } = pull;
  const state = pull.merge ? "Merged" : pull.closedAt ? "Closed" : pull.draft ? "Draft" : "Open";
  const action = trialMerge(pull)
    ? html`<form method="post"><button>Merge</button></form>`
    : html`<p>This branch conflicts with <code>${base.ref}</code>, so it cannot be merged yet.</p>`;
  return frame(
    title,
    html`
        <h1>${title} <small>#${number}</small></h1>
        <p>
          <span class="state ${state}">${state}</span>
          <code>${head.ref}</code> into <code>${base.ref}</code> in ${slugOf(repository)}
        </p>
        <div class="body">${pull.body || "No description."}</div>
        ${state === "Open" && action}
        ${repository.git
          .diff(base.sha, head.sha)
          .split(/^diff --git /m)
          .slice(1)
          .map(fileDiff)}
    `,
  );
}

export function frame(title: string, content: ReturnType<typeof html>) {
  return html`<!doctype html>
    <html lang="en">
      <meta charset="utf-8" />
      <meta name="viewport" content="width=device-width" />
      <title>${title} · GitHub stand-in</title>
      <style>${raw(STYLE)}</style>
      <aside>This is a stand-in for GitHub that runs on your machine. The commits and the merge are real git.</aside>
      <main>${content}</main>
    </html>`;
}

function fileDiff(patch: string) {
  const [paths = "", ...rest] = patch.trimEnd().split("\n");
  const firstHunk = rest.findIndex((line) => line.startsWith("@@"));
  const lines = rest
    .slice(Math.max(firstHunk, 0))
    .map((line) => html`<span class="${LINE_KINDS[line.charAt(0)]}">${line}</span>`);
  return html`<pre><span class="file">${paths.replace(/^.* b\//, "")}</span>${lines}</pre>`;
}
