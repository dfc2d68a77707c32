import { type Context, Hono } from "hono";
import { html } from "hono/html";
import { install, parseManifest, registerApp, requireApp } from "./apps";
import { frame } from "./page";
import { allRepositories, OWNER, Refusal, requireRepository, type Site, slugOf } from "./state";

/** The pages on which a person creates an App from a manifest, and installs it. */
export function appPageRoutes(site: Site): Hono {
  const pages = new Hono();

  for (const path of ["/settings/apps/new", "/organizations/:organization/settings/apps/new"]) {
    pages.post(path, async (c: Context) => {
      const form = await c.req.formData();
      const manifest = parseManifest(jsonOf(`${form.get("manifest")}`));
      const state = c.req.query("state") ?? form.get("state")?.toString();
      const owner = c.req.param("organization") ?? OWNER.login;
      if (form.has("confirmed")) {
        const name = form.get("name")?.toString() ?? manifest.name;
        return c.redirect(registerApp(site, owner, { ...manifest, name }, state).redirect);
      }
      const content = html`<h1>Create GitHub App</h1>
        <form method="post">
          <input type="hidden" name="manifest" value="${form.get("manifest")}" />
          <input type="hidden" name="state" value="${state}" />
          <input type="hidden" name="confirmed" value="yes" />
          <p><label>GitHub App name <input name="name" value="${manifest.name}" maxlength="34" required /></label></p>
          <button>Create GitHub App for ${owner}</button>
        </form>`;
      return c.html(frame("Create GitHub App", content));
    });
  }

  // The first is github.com's address, and the second Enterprise Server's.
  for (const path of ["/apps/:slug", "/github-apps/:slug"] as const) {
    pages
      .get(path, (c) => c.redirect(`${c.req.path}/installations/new`))
      .get(`${path}/installations/new`, (c) => {
        const { name } = requireApp(site, c.req.param("slug")).manifest;
        const choices = allRepositories(site)
          .map(slugOf)
          .map(
            (slug) =>
              html`<p><label><input type="checkbox" name="repository" value="${slug}" checked /> ${slug}</label></p>`,
          );
        return c.html(
          frame(
            `Install ${name}`,
            html`<h1>Install ${name}</h1><form method="post">${choices}<button>Install</button></form>`,
          ),
        );
      })
      .post(`${path}/installations/new`, async (c) => {
        const repositories = (await c.req.formData())
          .getAll("repository")
          .map((slug) => requireRepository(site, `${slug}`));
        return c.redirect(
          install(site, requireApp(site, c.req.param("slug")), repositories, c.req.query("state")).redirect,
        );
      });
  }
  return pages;
}

function jsonOf(manifest: string): unknown {
  try {
    return JSON.parse(manifest);
  } catch {
    throw new Refusal(422, "Invalid GitHub App configuration\n\nThe form's manifest field is not JSON.");
  }
}
