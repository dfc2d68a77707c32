import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { Octokit } from "@octokit/core";
import { Webhooks } from "@octokit/webhooks";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { startGitHub } from ".";
import { GIT_ENV } from "./bare-git";

export const SLUG = "acme/api";
export const REPO = `/repos/${SLUG}`;
export const PULLS = `${REPO}/pulls`;

export async function setUp() {
  const dir = mkdtempSync(join(tmpdir(), "github-"));
  const github = await startGitHub({ dir: join(dir, "github") });
  onTestFinished(async () => {
    await github.close();
    rmSync(dir, { recursive: true });
  });
  github.createRepository(SLUG, { files: { "README.md": "1\n2\n3\n4\n5\n" } });
  await github.pushCommit(SLUG, "topic", { "src/a.txt": "a\n" });
  const api = new Octokit({ baseUrl: github.apiUrl, auth: github.token }).request;
  const open = async (fields = {}) =>
    (await api(`POST ${PULLS}`, { title: "Add a", head: "topic", base: "main", ...fields })).data;
  const identity = ["-c", "user.name=Owner", "-c", "user.email=owner@example.com"];
  const git = (...args) => execa("git", [...identity, ...args], { cwd: dir, env: GIT_ENV, extendEnv: false });
  const get = async (path, query) => (await api(`GET ${path}`, query)).data;
  const listen = async () => github.setWebhook({ url: await startReceiver("secret"), secret: "secret" });
  const heard = () => github.deliveries.map(({ event, action }) => (action ? `${event}.${action}` : event));
  return { dir, github, api, get, listen, heard, open, git };
}

export async function startReceiver(secret) {
  const server = createServer(async (request, response) => {
    const isSigned = await new Webhooks({ secret }).verify(await text(request), request.headers["x-hub-signature-256"]);
    response.writeHead(isSigned ? 202 : 401).end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

export const refusal = (status, data) => ({ status, response: { data } });
