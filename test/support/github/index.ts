import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { resolve } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { BareGit, type Files } from "./bare-git";
import { pageRoutes } from "./page";
import { pullPayload, repositoryPayload, userPayload } from "./payloads";
import { closePull, followBranches, mergePull, reopenPull } from "./pulls";
import { restRoutes } from "./rest";
import { gitRoutes } from "./smart-http";
import { API_PATH, Refusal, type Repository, requirePull, requireRepository, type Site, TEAMMATE } from "./state";
import { watchTraffic } from "./traffic";
import { Webhook, type WebhookSettings } from "./webhook";

export type GitHub = Awaited<ReturnType<typeof startGitHub>>;

/**
 * Starts a stand-in for GitHub on loopback, with its repositories under `dir`.
 * Methods that act as a person resolve once the deliveries that they cause have been answered.
 */
export async function startGitHub({ dir, token = randomToken() }: { dir: string; token?: string }) {
  mkdirSync(dir, { recursive: true });
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");

  const webhook = new Webhook();
  const traffic = watchTraffic();
  const site = createSite(`http://127.0.0.1:${(server.address() as AddressInfo).port}`, webhook);
  const app = new Hono()
    .use(traffic.middleware)
    .route(API_PATH, restRoutes(site, token))
    .route("/", gitRoutes(site))
    .route("/", pageRoutes(site))
    .notFound(() => errorResponse(new Refusal(404, "Not Found")))
    .onError(errorResponse);
  server.on("request", getRequestListener(app.fetch, { overrideGlobalObjects: false }));

  async function delivered<T>(result: T): Promise<T> {
    await webhook.settled;
    return result;
  }

  return {
    apiUrl: `${site.url}${API_PATH}`,
    gitBase: `${site.url}/`,
    token,
    requests: traffic.requests,
    deliveries: webhook.deliveries,
    failNext: traffic.failNext,

    /** Undefined removes the hook. */
    setWebhook(settings: WebhookSettings | undefined): void {
      webhook.settings = settings;
    },

    /** With no files, the repository has no commit. */
    createRepository(
      slug: string,
      { files = {}, defaultBranch = "main" }: { files?: Files; defaultBranch?: string } = {},
    ) {
      const [, owner, name] = /^([\w-]+)\/([\w.-]+)$/.exec(slug) ?? [];
      if (!owner || !name || site.repositories.has(slug.toLowerCase())) {
        throw new Error(`Could not create ${slug}: a repository needs an unused name of the form owner/repo.`);
      }
      const git = new BareGit(mkdtempSync(resolve(dir, `${name}-`)), defaultBranch);
      const repository = { id: site.nextId(), owner, name, defaultBranch, git, pulls: [] };
      site.repositories.set(slug.toLowerCase(), repository);
      if (Object.keys(files).length > 0) commitTo(repository, defaultBranch, files, { message: "Initial commit" });
      return repositoryPayload(site, repository);
    },

    /** Oldest first, in the API's shape. */
    pullRequests: (slug: string) => requireRepository(site, slug).pulls.map((pull) => pullPayload(site, pull)),

    /** Squashes, and resolves to the new commit. */
    merge: async (slug: string, number: number) =>
      delivered(mergePull(site, requirePull(site, slug, number), TEAMMATE, { merge_method: "squash" })),

    closePullRequest: async (slug: string, number: number) =>
      delivered(closePull(site, requirePull(site, slug, number), TEAMMATE)),

    reopenPullRequest: async (slug: string, number: number) =>
      delivered(reopenPull(site, requirePull(site, slug, number), TEAMMATE)),

    /** Resolves to the new commit. A new branch starts from the default one; `force` replaces the last commit. */
    async pushCommit(slug: string, branch: string, files: Files, options: CommitOptions = {}): Promise<string> {
      const repository = requireRepository(site, slug);
      const sha = commitTo(repository, branch, files, options);
      followBranches(site, repository, TEAMMATE);
      return delivered(sha);
    },

    /** Undefined when the ref has no such file. */
    readFile: (slug: string, ref: string, path: string) => requireRepository(site, slug).git.readFile(ref, path),

    /** Newest first. */
    log: (slug: string, ref: string) => requireRepository(site, slug).git.log(ref),

    async close(): Promise<void> {
      await webhook.settled;
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

type CommitOptions = { force?: boolean; message?: string };

function commitTo({ git, defaultBranch }: Repository, branch: string, files: Files, options: CommitOptions): string {
  const { force, message = `Update ${Object.keys(files).join(", ")}` } = options;
  const tip = git.tip(branch);
  const parent = tip && force ? git.resolve(`${tip}^`) : (tip ?? git.tip(defaultBranch));
  const sha = git.commit(git.treeWith(parent, files), parent ? [parent] : [], message, TEAMMATE);
  git.setRef(`refs/heads/${branch}`, sha);
  return sha;
}

function createSite(url: string, webhook: Webhook): Site {
  let lastId = 1000;
  const site: Site = {
    url,
    repositories: new Map(),
    nextId: () => ++lastId,
    announce: ({ pull, sender, details }) =>
      webhook.send("pull_request", {
        ...details,
        number: pull.number,
        pull_request: pullPayload(site, pull),
        repository: repositoryPayload(site, pull.repository),
        sender: userPayload(site, sender),
      }),
  };
  return site;
}

function errorResponse(error: Error): Response {
  const { status, errors } = error instanceof Refusal ? error : { status: 500, errors: undefined };
  const body = {
    message: error.message,
    errors,
    documentation_url: "https://docs.github.com/rest",
    status: `${status}`,
  };
  return Response.json(body, { status });
}

function randomToken(): string {
  return `ghp_${randomBytes(18).toString("hex")}`;
}
