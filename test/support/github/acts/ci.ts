import { botOf } from "../access";
import {
  addStatus,
  failedRuns,
  finishRun,
  finishWorkflow,
  latestRuns,
  rerunJobs,
  startRun,
  startWorkflow,
  suiteFor,
} from "../checks";
import { deploymentPayload, deploymentStatusPayload, workflowRunPayload } from "../payloads/checks";
import {
  type CheckOutput,
  type Conclusion,
  type Deployment,
  type DeploymentStatus,
  found,
  isWorkflow,
  requireCommit,
  requireRepository,
  type Site,
  type Status,
  timestamp,
  type Workflow,
} from "../state";

type Verdict = boolean | (CheckOutput & { passed: boolean });

/** CI is running for as long as its promise is pending. If it throws, the job fails with the error as its log. */
type Judge = (
  files: Record<string, string>,
  run: { sha: string; branch: string; attempt: number },
) => Verdict | Promise<Verdict>;

/** What CI and deployment services do. A `ref` is a branch or a commit. */
export function ciActs(site: Site) {
  const { delivered } = site;

  /** Using a name again is a re-run. */
  async function startCheck(slug: string, ref: string, name: string, { app = "external-ci" } = {}) {
    const run = startRun(site, suiteFor(site, requireRepository(site, slug), ref, app), name);
    const finish = async (conclusion: Conclusion, output?: CheckOutput) =>
      delivered(finishRun(site, run, conclusion, output));
    return delivered({ id: run.id, finish });
  }

  async function judgeWorkflow(workflow: Workflow, branch: string, judge: Judge): Promise<void> {
    const { repository, sha, attempt } = workflow;
    const verdict = await delivered(undefined)
      .then(() => judge(repository.git.files(sha), { sha, branch, attempt }))
      .catch((error) => ({ passed: false, log: String(error) }));
    const { passed, ...output } = typeof verdict === "boolean" ? { passed: verdict } : verdict;
    finishWorkflow(site, workflow, passed ? "success" : "failure", output);
  }

  return {
    startCheck,

    async reportCheck(slug: string, ref: string, name: string, conclusion: Conclusion, output?: CheckOutput) {
      await (await startCheck(slug, ref, name)).finish(conclusion, output);
    },

    /** A suite that stays queued with no runs, and sends nothing. */
    openEmptySuite: (slug: string, ref: string) => suiteFor(site, requireRepository(site, slug), ref, "idle-app").id,

    async setStatus(
      slug: string,
      ref: string,
      context: string,
      state: Status["state"],
      details: { description?: string; targetUrl?: string } = {},
    ) {
      const repository = requireRepository(site, slug);
      const sha = requireCommit(repository, ref);
      return delivered(
        addStatus(site, repository, { sha, context, state, description: null, targetUrl: null, ...details }),
      );
    },

    /** It is in progress until `finish`, which ends any jobs still running, and again after a re-run. */
    async startWorkflow(slug: string, ref: string, { name = "CI", jobs = ["test"] } = {}) {
      const workflow = startWorkflow(site, requireRepository(site, slug), ref, name, jobs);
      return delivered({
        id: workflow.runId,
        startJob: async (job: string) => delivered(startRun(site, workflow, job).id),
        finishJob: async (job: string, conclusion: Conclusion, output?: CheckOutput) =>
          delivered(finishRun(site, found(latestRuns(workflow).find((run) => run.name === job)), conclusion, output)),
        finish: async (conclusion: Conclusion, output?: CheckOutput) =>
          delivered(finishWorkflow(site, workflow, conclusion, output)),
        rerunFailedJobs: async () => delivered(rerunJobs(site, workflow, failedRuns(workflow))),
      });
    },

    /** Runs a workflow on every head pushed from now on, and on each re-run. It replaces one of the same name. */
    runCi(slug: string, judge: Judge, { name = "CI", job = "test" } = {}): void {
      const repository = requireRepository(site, slug);
      repository.onPush.set(name, (branch) => {
        const workflow = startWorkflow(site, repository, branch, name, [job]);
        workflow.onRerun = () => void judgeWorkflow(workflow, branch, judge);
        workflow.onRerun();
      });
    },

    /** Oldest first, in the API's shape. */
    workflowRuns: (slug: string) =>
      requireRepository(site, slug)
        .suites.filter(isWorkflow)
        .map((workflow) => workflowRunPayload(site, workflow)),

    async deploy(slug: string, ref: string, { environment = "production" } = {}) {
      const repository = requireRepository(site, slug);
      const sha = requireCommit(repository, ref);
      const deployment: Deployment = {
        id: site.nextId(),
        repository,
        ref,
        sha,
        environment,
        statuses: [],
        createdAt: timestamp(),
      };
      repository.deployments.push(deployment);
      const announce = (event: string, details: object) =>
        site.announce(event, repository, botOf(site, "github-actions"), {
          action: "created",
          deployment: deploymentPayload(site, deployment),
          ...details,
        });
      announce("deployment", { workflow: null, workflow_run: null });

      async function report(state: DeploymentStatus["state"], { description = "", environmentUrl = "" } = {}) {
        const status = { id: site.nextId(), state, description, environmentUrl, createdAt: timestamp() };
        deployment.statuses.push(status);
        if (state !== "inactive")
          announce("deployment_status", { deployment_status: deploymentStatusPayload(site, deployment, status) });
        return delivered(undefined);
      }
      return delivered({ id: deployment.id, report });
    },
  };
}
