import { execa } from "execa";
import { Hono } from "hono";
import { GIT_ENV } from "./bare-git";
import { followBranches } from "./pulls";
import { OWNER, requireRepository, type Site, slugOf } from "./state";

/** Git's HTTP protocol. It asks for no credential, in place of the SSH key that a real host would have. */
export function gitRoutes(site: Site): Hono {
  const app = new Hono();
  for (const service of ["info/refs", "git-upload-pack", "git-receive-pack"] as const) {
    app.all(`/:owner/:name/${service}`, async (c) => {
      const repository = requireRepository(site, slugOf(c.req.param()).replace(/\.git$/, ""));
      const { stdout } = await execa("git", ["http-backend"], {
        input: new Uint8Array(await c.req.arrayBuffer()),
        encoding: "buffer",
        stripFinalNewline: false,
        maxBuffer: Number.POSITIVE_INFINITY,
        extendEnv: false,
        env: {
          ...GIT_ENV,
          GIT_PROJECT_ROOT: repository.git.path,
          GIT_HTTP_EXPORT_ALL: "1",
          GIT_PROTOCOL: c.req.header("git-protocol"),
          PATH_INFO: `/${service}`,
          QUERY_STRING: new URL(c.req.url).search.slice(1),
          REQUEST_METHOD: c.req.method,
          CONTENT_TYPE: c.req.header("content-type"),
          HTTP_CONTENT_ENCODING: c.req.header("content-encoding"),
        },
      });
      if (service === "git-receive-pack") followBranches(site, repository, OWNER);
      return cgiResponse(Buffer.from(stdout));
    });
  }
  return app;
}

function cgiResponse(output: Buffer<ArrayBuffer>): Response {
  const end = output.indexOf("\r\n\r\n");
  const headers = new Headers();
  for (const [, name = "", value = ""] of output.toString("latin1", 0, end).matchAll(/^(.+?): (.*)$/gm)) {
    headers.set(name, value);
  }
  return new Response(output.subarray(end + 4), {
    headers,
    status: Number.parseInt(headers.get("status") ?? "200", 10),
  });
}
