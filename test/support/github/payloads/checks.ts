import { botOf } from "../access";
import {
  type CheckRun,
  type Deployment,
  type DeploymentStatus,
  isWorkflow,
  type Repository,
  type Site,
  type Status,
  type Suite,
  type Workflow,
} from "../state";
import { linksOf, repositoryPayload, userPayload } from "./repositories";

export function suitePayload(site: Site, suite: Suite) {
  const url = `${linksOf(site, suite.repository).api}/check-suites/${suite.id}`;
  const slug = suite.app.login.replace("[bot]", "");
  return {
    id: suite.id,
    node_id: `CS_${suite.id}`,
    url,
    check_runs_url: `${url}/check-runs`,
    head_sha: suite.sha,
    head_branch: suite.branch,
    status: suite.conclusion ? "completed" : suite.runs.length > 0 ? "in_progress" : "queued",
    conclusion: suite.conclusion,
    latest_check_runs_count: new Set(suite.runs.map(({ name }) => name)).size,
    app: { id: suite.app.id, slug, name: slug },
    pull_requests: pullsAt(site, suite),
    created_at: suite.createdAt,
    updated_at: suite.updatedAt,
  };
}

export function checkRunPayload(site: Site, run: CheckRun) {
  const { title = null, summary = null, text = null, annotations = [] } = run.output;
  const suite = suitePayload(site, run.suite);
  const url = `${linksOf(site, run.suite.repository).api}/check-runs/${run.id}`;
  return {
    ...progressOf(site, run),
    url,
    details_url: pageOf(site, run),
    external_id: "",
    output: { title, summary, text, annotations_count: annotations.length, annotations_url: `${url}/annotations` },
    check_suite: { id: suite.id },
    app: suite.app,
    pull_requests: suite.pull_requests,
  };
}

export function annotationsPayload(site: Site, { suite, output }: CheckRun) {
  return (output.annotations ?? []).map(({ path, line, message, level = "failure" }) => ({
    path,
    blob_href: `${linksOf(site, suite.repository).web}/blob/${suite.sha}/${path}`,
    start_line: line,
    end_line: line,
    start_column: null,
    end_column: null,
    annotation_level: level,
    title: null,
    message,
    raw_details: null,
  }));
}

export function workflowRunPayload(site: Site, workflow: Workflow) {
  const { api, web } = linksOf(site, workflow.repository);
  const { head_sha, head_branch, status, conclusion, pull_requests, created_at, updated_at } = suitePayload(
    site,
    workflow,
  );
  const repository = repositoryPayload(site, workflow.repository);
  return {
    id: workflow.runId,
    node_id: `WFR_${workflow.runId}`,
    name: workflow.name,
    display_title: workflow.name,
    path: `.github/workflows/${workflow.name.toLowerCase().replaceAll(/\W+/g, "-")}.yml`,
    workflow_id: workflow.workflowId,
    check_suite_id: workflow.id,
    run_number: workflow.repository.suites.filter(isWorkflow).indexOf(workflow) + 1,
    run_attempt: workflow.attempt,
    event: "push",
    url: `${api}/actions/runs/${workflow.runId}`,
    jobs_url: `${api}/actions/runs/${workflow.runId}/jobs`,
    html_url: `${web}/actions/runs/${workflow.runId}`,
    head_sha,
    head_branch,
    status,
    conclusion,
    pull_requests,
    created_at,
    updated_at,
    run_started_at: created_at,
    repository,
    head_repository: repository,
  };
}

export function jobPayload(site: Site, workflow: Workflow, job: CheckRun) {
  const { api } = linksOf(site, workflow.repository);
  const progress = progressOf(site, job);
  const { status, conclusion } = progress;
  return {
    ...progress,
    url: `${api}/actions/jobs/${job.id}`,
    check_run_url: `${api}/check-runs/${job.id}`,
    run_id: workflow.runId,
    run_url: `${api}/actions/runs/${workflow.runId}`,
    run_attempt: job.attempt,
    workflow_name: workflow.name,
    head_branch: workflow.branch,
    labels: ["ubuntu-latest"],
    created_at: job.startedAt,
    steps: [
      { number: 1, name: "Set up job", status: "completed", conclusion: "success" },
      { number: 2, name: stepOf(job), status, conclusion },
      { number: 3, name: "Complete job", status: conclusion ? status : "queued", conclusion: conclusion && "success" },
    ],
  };
}

/** As the runner writes it: a byte order mark, a time on each line, and its own lines around the step's. */
export function jobLog(job: CheckRun): string {
  const lines = [
    "##[group]Operating System",
    "Ubuntu",
    "##[endgroup]",
    "##[group]Run npm test",
    "shell: /usr/bin/bash -e {0}",
    "##[endgroup]",
    ...(job.output.log?.trimEnd().split("\n") ?? []),
    ...(job.conclusion === "failure" ? ["##[error]Process completed with exit code 1."] : []),
    "Post job cleanup.",
    "Cleaning up orphan processes",
  ];
  return `\uFEFF${lines.map((line) => `${job.startedAt.replace("Z", ".0000000Z")} ${line}\n`).join("")}`;
}

export function statusPayload({ id, context, state, description, targetUrl, createdAt }: Status) {
  return { id, context, state, description, target_url: targetUrl, created_at: createdAt, updated_at: createdAt };
}

export function deploymentPayload(
  site: Site,
  { id, repository, ref, sha, environment, statuses, createdAt }: Deployment,
) {
  const url = `${linksOf(site, repository).api}/deployments/${id}`;
  return {
    id,
    node_id: `DE_${id}`,
    url,
    statuses_url: `${url}/statuses`,
    ref,
    sha,
    task: "deploy",
    payload: {},
    description: null,
    environment,
    original_environment: environment,
    production_environment: environment === "production",
    transient_environment: false,
    creator: userPayload(site, botOf(site, "github-actions")),
    created_at: createdAt,
    updated_at: statuses.at(-1)?.createdAt ?? createdAt,
  };
}

export function deploymentStatusPayload(site: Site, deployment: Deployment, status: DeploymentStatus) {
  const { url, creator, environment } = deploymentPayload(site, deployment);
  const log = `${linksOf(site, deployment.repository).web}/deployments/${deployment.id}`;
  return {
    id: status.id,
    node_id: `DES_${status.id}`,
    url: `${url}/statuses/${status.id}`,
    deployment_url: url,
    state: status.state,
    description: status.description,
    environment,
    environment_url: status.environmentUrl,
    log_url: log,
    target_url: log,
    creator,
    created_at: status.createdAt,
    updated_at: status.createdAt,
  };
}

function progressOf(site: Site, run: CheckRun) {
  return {
    id: run.id,
    node_id: `CR_${run.id}`,
    name: run.name,
    head_sha: run.suite.sha,
    html_url: pageOf(site, run),
    status: run.conclusion ? "completed" : "in_progress",
    conclusion: run.conclusion,
    started_at: run.startedAt,
    completed_at: run.completedAt,
  };
}

function stepOf(job: CheckRun): string {
  return job.output.step ?? "Run tests";
}

function pageOf(site: Site, { id, suite }: CheckRun): string {
  const { web } = linksOf(site, suite.repository);
  return isWorkflow(suite) ? `${web}/actions/runs/${suite.runId}/job/${id}` : `${web}/runs/${id}`;
}

function pullsAt(site: Site, { repository, sha }: { repository: Repository; sha: string }) {
  const repo = { id: repository.id, name: repository.name, url: linksOf(site, repository).api };
  return repository.pulls
    .filter((pull) => !pull.closedAt && pull.head.sha === sha)
    .map(({ id, number, head, base }) => ({
      id,
      number,
      url: `${repo.url}/pulls/${number}`,
      head: { ...head, repo },
      base: { ...base, repo },
    }));
}
