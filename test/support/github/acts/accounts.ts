import { addUser, issueUserToken, requireUser } from "../access";
import { install, parseManifest, registerApp, requireApp, uninstall } from "../apps";
import { appSecretsPayload } from "../payloads/apps";
import { OWNER, type Role, requireRepository, type Site, withId } from "../state";

/** Users, tokens and Apps. */
export function accountActs(site: Site) {
  return {
    /** The role holds in every repository. A login that ends in `[bot]` makes a bot, which has none. */
    addUser(login: string, role: Role = login.endsWith("[bot]") ? "none" : "write"): void {
      addUser(site, login, role);
    },

    /** Giving a revoked `token` makes it work again. One that starts with `github_pat_` is fine-grained. */
    issueToken: ({ login = OWNER.login, scopes, token }: { login?: string; scopes?: string[]; token?: string } = {}) =>
      issueUserToken(site, requireUser(site, login), scopes, token),

    /** As if the hour of every installation token so far had passed. */
    expireInstallationTokens(): void {
      for (const credential of site.credentials.values())
        if (credential.kind === "installation") credential.expiresAt = 0;
    },

    /** Oldest first, with their secrets. */
    apps: () => site.apps.map((app) => appSecretsPayload(site, app)),

    /** Confirms a manifest, as an object or as JSON, without the page. `redirect` is where the browser would go. */
    async createApp(
      manifest: object | string,
      { owner = OWNER.login, state }: { owner?: string; state?: string } = {},
    ) {
      const parsed = parseManifest(typeof manifest === "string" ? JSON.parse(manifest) : manifest);
      const { app, redirect } = registerApp(site, owner, parsed, state);
      return site.delivered({ ...appSecretsPayload(site, app), code: app.code, redirect });
    },

    /** Installing again on the same account replaces the choice of repositories. */
    async installApp(appSlug: string, slugs: string[], { state }: { state?: string } = {}) {
      const repositories = slugs.map((slug) => requireRepository(site, slug));
      const { installation, redirect } = install(site, requireApp(site, appSlug), repositories, state);
      return site.delivered({ id: installation.id, redirect });
    },

    uninstallApp: async (installationId: number) =>
      site.delivered(uninstall(site, withId(site.installations, installationId))),
  };
}
