import { Webhooks } from "@octokit/webhooks";
import { vi } from "vitest";
import { WEBHOOK_PATH } from "../../convex/domain/github";

export const WEBHOOK_SECRET = "webhook secret";
const URL_OF_API = "http://127.0.0.1:1";
const REPOSITORY = { id: 7, full_name: "acme/api" };

/** Stands in for `fetch`, with the part of GitHub's API that the backend calls. */
export function fakeGithub(t) {
  const github = {
    url: URL_OF_API,
    token: "the-github-token",
    pulls: [],
    /** While set, answers every request in GitHub's place if it returns a response. */
    intercept: undefined,

    open(branch, title = "By hand", body = "") {
      const number = github.pulls.length + 1;
      const pull = {
        ...{ number, title, body, state: "open", merged: false, draft: false },
        html_url: `https://github.example/acme/api/pull/${number}`,
        updated_at: new Date().toISOString(),
        head: { ref: branch, sha: "a".repeat(40) },
        base: { repo: REPOSITORY },
      };
      github.pulls.push(pull);
      return pull;
    },

    /** Changes a pull request, `seconds` after its last change, and returns the delivery that GitHub would send. */
    change(pull, fields, seconds = 1) {
      const updated_at = new Date(Date.parse(pull.updated_at) + seconds * 1000).toISOString();
      return JSON.stringify({ pull_request: Object.assign(pull, fields, { updated_at }), repository: REPOSITORY });
    },

    async deliver(body, headers = {}, secret = WEBHOOK_SECRET) {
      const signature = await new Webhooks({ secret }).sign(body);
      const sent = { "X-GitHub-Event": "pull_request", "X-Hub-Signature-256": signature, ...headers };
      return (await t.fetch(WEBHOOK_PATH, { method: "POST", body, headers: sent })).status;
    },

    merge: (pull) => github.deliver(github.change(pull, { state: "closed", merged: true })),
    close: (pull) => github.deliver(github.change(pull, { state: "closed" })),
    reopen: (pull) => github.deliver(github.change(pull, { state: "open" })),
  };

  const openOn = (branch) => github.pulls.filter((pull) => pull.state === "open" && pull.head.ref === branch);
  const refuse = (status, message) => Response.json({ message }, { status });
  vi.stubGlobal("fetch", async (address, { method, headers, body }) => {
    const intercepted = await github.intercept?.();
    if (intercepted) return intercepted;
    const { origin, pathname, searchParams } = new URL(address);
    if (origin !== URL_OF_API) throw new Error(`Nothing listens at ${origin}`);
    if (headers.authorization !== `token ${github.token}`) return refuse(401, "Bad credentials");
    if (pathname === "/user") return Response.json({ login: "acme-bot" });
    const [known, number] = /^\/repos\/acme\/api\/pulls(?:\/(\d+))?$/.exec(pathname) ?? [];
    if (!known) return refuse(404, "Not Found");
    if (number) return Response.json(github.pulls[number - 1]);
    if (method === "GET") return Response.json(openOn(searchParams.get("head").replace("acme:", "")));
    const wanted = JSON.parse(body);
    if (openOn(wanted.head).length > 0) return refuse(422, "A pull request already exists");
    if (!wanted.title || wanted.title.length > 256 || wanted.body.length > 65_536) return refuse(422, "Invalid text");
    return Response.json(github.open(wanted.head, wanted.title, wanted.body), { status: 201 });
  });
  return github;
}
