import { Hono } from "hono";
import { canSee, requireUser } from "../access";
import { userPayload } from "../payloads/repositories";
import { allRepositories, type Credential, Refusal, type Site, slugOf } from "../state";
import { type Api, counted, paginate } from "./protocol";
import type { RateLimits } from "./rate-limits";
import { repositoryFor } from "./repositories";

export function accountRoutes(site: Site, limits: RateLimits) {
  const visibleTo = (credential: Credential) =>
    allRepositories(site)
      .filter((repository) => canSee(credential, repository))
      .sort((a, b) => slugOf(a).localeCompare(slugOf(b)))
      .map((repository) => repositoryFor(site, repository, credential.user));

  return new Hono<Api>()
    .get("/user", (c) => {
      const { user } = only("user", c.var.credential);
      return c.json({ ...userPayload(site, user), name: user.name, email: user.email });
    })
    .get("/user/repos", (c) => c.json(paginate(c, visibleTo(only("user", c.var.credential)))))
    .get("/users/:login", (c) => c.json(userPayload(site, requireUser(site, c.req.param("login")))))
    .get("/rate_limit", (c) => {
      const core = limits.report(c.var.credential.user);
      return c.json({ resources: { core }, rate: core });
    })
    .get("/installation/repositories", (c) => {
      const repositories = visibleTo(only("installation", c.var.credential));
      return c.json({ ...counted(c, "repositories", repositories), repository_selection: "selected" });
    })
    .delete("/installation/token", (c) => {
      site.credentials.delete(only("installation", c.var.credential).token);
      return c.body(null, 204);
    });
}

function only(kind: Credential["kind"], credential: Credential): Credential {
  if (credential.kind === kind) return credential;
  if (kind === "user") throw new Refusal(403, "Resource not accessible by integration");
  throw new Refusal(403, "You must authenticate with an installation access token.");
}
