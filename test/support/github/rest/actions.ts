import { type Context, Hono } from "hono";
import { failedRuns, latestRuns, rerunJobs } from "../checks";
import { jobLog, jobPayload, workflowRunPayload } from "../payloads/checks";
import { allRepositories, found, isWorkflow, Refusal, type Site, withId } from "../state";
import { type Api, counted, matching } from "./protocol";

const LOG_LINK_LIFE_MS = 60_000;

export function actionRoutes(site: Site) {
  const workflows = (c: Context<Api>) => c.var.repository.suites.filter(isWorkflow);
  const workflowAt = (c: Context<Api>) => found(workflows(c).find(({ runId }) => runId === Number(c.req.param("id"))));

  function jobAt(c: Context<Api>) {
    const job = withId(
      workflows(c).flatMap(({ runs }) => runs),
      found(c.req.param("id")),
    );
    return { job, workflow: withId(workflows(c), job.suite.id) };
  }

  return new Hono<Api>()
    .get("/actions/runs", (c) => {
      const runs = matching(
        c,
        workflows(c)
          .reverse()
          .map((workflow) => workflowRunPayload(site, workflow)),
        {
          head_sha: (run) => run.head_sha,
          branch: (run) => run.head_branch,
          event: (run) => run.event,
          check_suite_id: (run) => run.check_suite_id,
          status: (run) => [run.status, run.conclusion],
        },
      );
      return c.json(counted(c, "workflow_runs", runs));
    })
    .get("/actions/runs/:id", (c) => c.json(workflowRunPayload(site, workflowAt(c))))
    .get("/actions/runs/:id/jobs", (c) => {
      const workflow = workflowAt(c);
      const jobs = c.req.query("filter") === "all" ? workflow.runs : latestRuns(workflow);
      return c.json(
        counted(
          c,
          "jobs",
          jobs.map((job) => jobPayload(site, workflow, job)),
        ),
      );
    })
    .post("/actions/runs/:id/rerun-failed-jobs", (c) => {
      rerunJobs(site, workflowAt(c), failedRuns(workflowAt(c)));
      return c.json({}, 201);
    })
    .post("/actions/runs/:id/rerun", (c) => {
      rerunJobs(site, workflowAt(c), latestRuns(workflowAt(c)));
      return c.json({}, 201);
    })
    .get("/actions/jobs/:id", (c) => {
      const { workflow, job } = jobAt(c);
      return c.json(jobPayload(site, workflow, job));
    })
    .post("/actions/jobs/:id/rerun", (c) => {
      const { workflow, job } = jobAt(c);
      rerunJobs(site, workflow, [job]);
      return c.json({}, 201);
    })
    .get("/actions/jobs/:id/logs", (c) => {
      const { job } = jobAt(c);
      if (!job.conclusion) throw new Refusal(404, "Not Found");
      return c.redirect(`${site.url}/_storage/logs/${job.id}?expires=${Date.now() + LOG_LINK_LIFE_MS}`);
    });
}

/** Where a job's log is fetched from, for a minute and with no credential. */
export function logRoutes(site: Site): Hono {
  return new Hono().get("/_storage/logs/:id", (c) => {
    if (Number(c.req.query("expires") ?? 0) < Date.now()) throw new Refusal(403, "The link has expired.");
    const jobs = allRepositories(site).flatMap(({ suites }) => suites.flatMap(({ runs }) => runs));
    return c.text(jobLog(withId(jobs, c.req.param("id"))));
  });
}
