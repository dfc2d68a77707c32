import { type Context, Hono } from "hono";
import { latestRuns, latestStatuses } from "../checks";
import { annotationsPayload, checkRunPayload, statusPayload, suitePayload } from "../payloads/checks";
import { repositoryPayload } from "../payloads/repositories";
import { found, requireCommit, type Site, type Suite, withId } from "../state";
import { type Api, counted, matching, paginate } from "./protocol";

const COMMIT = "/commits/:ref{.+}";

export function checkRoutes(site: Site) {
  const shaAt = (c: Context<Api>) => requireCommit(c.var.repository, found(c.req.param("ref")));
  const runAt = (c: Context<Api>) =>
    withId(
      c.var.repository.suites.flatMap(({ runs }) => runs),
      found(c.req.param("id")),
    );

  function suitesAt(c: Context<Api>): Suite[] {
    const sha = shaAt(c);
    return c.var.repository.suites.filter((suite) => suite.sha === sha);
  }

  function runList(c: Context<Api>, suites: Suite[]) {
    const runs = suites
      .flatMap((suite) => (c.req.query("filter") === "all" ? suite.runs : latestRuns(suite)))
      .map((run) => checkRunPayload(site, run))
      .sort((a, b) => b.id - a.id);
    return c.json(
      counted(c, "check_runs", matching(c, runs, { check_name: ({ name }) => name, status: ({ status }) => status })),
    );
  }

  return new Hono<Api>()
    .get(`${COMMIT}/check-runs`, (c) => runList(c, suitesAt(c)))
    .get(`${COMMIT}/check-suites`, (c) =>
      c.json(
        counted(
          c,
          "check_suites",
          suitesAt(c).map((suite) => suitePayload(site, suite)),
        ),
      ),
    )
    .get("/check-suites/:id", (c) => c.json(suitePayload(site, withId(c.var.repository.suites, c.req.param("id")))))
    .get("/check-suites/:id/check-runs", (c) => runList(c, [withId(c.var.repository.suites, c.req.param("id"))]))
    .get("/check-runs/:id", (c) => c.json(checkRunPayload(site, runAt(c))))
    .get("/check-runs/:id/annotations", (c) => c.json(paginate(c, annotationsPayload(site, runAt(c)))))
    .get(`${COMMIT}/statuses`, (c) => {
      const sha = shaAt(c);
      const statuses = c.var.repository.statuses.filter((status) => status.sha === sha);
      return c.json(paginate(c, statuses.reverse()).map(statusPayload));
    })
    .get(`${COMMIT}/status`, (c) => {
      const sha = shaAt(c);
      const statuses = latestStatuses(c.var.repository, sha);
      const states = statuses.map(({ state }) => state);
      const failed = states.includes("failure") || states.includes("error");
      return c.json({
        state: failed ? "failure" : states.length === 0 || states.includes("pending") ? "pending" : "success",
        sha,
        ...counted(c, "statuses", statuses.map(statusPayload)),
        repository: repositoryPayload(site, c.var.repository),
      });
    });
}
