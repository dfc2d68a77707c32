import { addUser } from "./access";
import { repositoryPayload, userPayload } from "./payloads/repositories";
import { OWNER, type Site, TEAMMATE } from "./state";
import type { Webhook } from "./webhook";

export function createSite(url: string, webhook: Webhook): Site {
  let lastId = 1000;
  const site: Site = {
    url,
    repositories: new Map(),
    users: new Map([OWNER, TEAMMATE].map((user) => [user.login, user])),
    credentials: new Map(),
    apps: [],
    installations: new Set(),
    nextId: () => ++lastId,

    announce(event, repository, sender, details) {
      const payload = {
        ...details,
        repository: repositoryPayload(site, repository),
        sender: userPayload(site, sender),
      };
      const { settings } = webhook;
      if (settings && (settings.events?.includes(event) ?? true)) {
        webhook.send(settings, { type: "repository", id: repository.id }, event, payload);
      }
      for (const { id, app, repositories } of site.installations) {
        if (repositories.includes(repository) && app.manifest.default_events.includes(event)) {
          site.tellApp(app, event, { ...payload, installation: { id, node_id: `I_${id}` } });
        }
      }
    },

    tellApp({ id, manifest: { hook_attributes: hook }, webhookSecret: secret }, event, payload) {
      if (!hook?.active) return;
      webhook.send({ url: hook.url, secret, contentType: "json" }, { type: "integration", id }, event, payload);
    },

    async delivered(result) {
      await webhook.settled;
      return result;
    },
  };
  addUser(site, "stranger", "none");
  return site;
}
