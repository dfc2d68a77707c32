import { API_PATH, type App, type Installation, type Site } from "../state";
import { accountPayload } from "./repositories";

export function appPayload(site: Site, { id, slug, owner, manifest, createdAt }: App) {
  return {
    id,
    node_id: `A_${id}`,
    client_id: `Iv23li${id}`,
    slug,
    name: manifest.name,
    description: null,
    owner: accountPayload(site, owner),
    external_url: manifest.url,
    html_url: `${site.url}/github-apps/${slug}`,
    permissions: manifest.default_permissions,
    events: manifest.default_events,
    created_at: createdAt,
    updated_at: createdAt,
  };
}

export function appSecretsPayload(site: Site, app: App) {
  return {
    ...appPayload(site, app),
    client_secret: `client-secret-${app.id}`,
    webhook_secret: app.manifest.hook_attributes ? app.webhookSecret : null,
    pem: app.pem,
  };
}

export function installationPayload(site: Site, { id, app, account, createdAt }: Installation) {
  const target = accountPayload(site, account);
  return {
    id,
    app_id: app.id,
    app_slug: app.slug,
    account: target,
    target_id: target.id,
    target_type: target.type,
    repository_selection: "selected",
    permissions: app.manifest.default_permissions,
    events: app.manifest.default_events,
    access_tokens_url: `${site.url}${API_PATH}/app/installations/${id}/access_tokens`,
    repositories_url: `${site.url}${API_PATH}/installation/repositories`,
    html_url: `${site.url}/settings/installations/${id}`,
    single_file_name: null,
    suspended_at: null,
    suspended_by: null,
    created_at: createdAt,
    updated_at: createdAt,
  };
}
