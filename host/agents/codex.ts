import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { parse, stringify, type TomlTable } from "smol-toml";
import { hostVariables } from "../sandbox/environment";
import type { Profile } from "./profile";

/** The settings that choose Codex's account, provider and model. The rest, such as MCP servers, may hold secrets. */
const SHARED_SETTING = /^(model(_\w+)?|chatgpt_base_url|openai_base_url|forced_\w+|service_tier|analytics)$/;

const userFolder = (): string => process.env.CODEX_HOME ?? join(homedir(), ".codex");

function userSettings(): TomlTable {
  const path = join(userFolder(), "config.toml");
  const all = existsSync(path) ? parse(readFileSync(path, "utf8")) : {};
  const settings = Object.fromEntries(Object.entries(all).filter(([name]) => SHARED_SETTING.test(name)));
  const provider = providerOf(settings);
  delete settings.model_providers;
  return provider ? { ...settings, model_providers: { [String(settings.model_provider)]: provider } } : settings;
}

function providerOf(settings: TomlTable): TomlTable | undefined {
  return Object(settings.model_providers)[String(settings.model_provider)];
}

export const codex: Profile = {
  adapter: { package: "@agentclientprotocol/codex-acp", version: "2.14.1", node: [22, 15] },
  loginAdvice: "Run `codex login` or `slipway agent login codex` on the host.",
  tokenHint: "an OpenAI API key",

  findLogin(token) {
    const provider = providerOf(userSettings());
    const keyVariable = String(provider?.env_key ?? "OPENAI_API_KEY");
    const headers = Object.values(Object(provider?.env_http_headers)).map(String);
    const env = {
      ...hostVariables([keyVariable, "OPENAI_BASE_URL", ...headers]),
      ...(token && { [keyVariable]: token }),
    };
    if (provider && !provider.requires_openai_auth) return !provider.env_key || env[keyVariable] ? { env } : undefined;

    const path = join(userFolder(), "auth.json");
    if (token || !existsSync(path)) return env[keyVariable] ? { env, authMethod: "api-key" } : undefined;
    const keys = ["auth_mode", "OPENAI_API_KEY", "tokens", "last_refresh"];
    const tokens = ["id_token", "access_token", "refresh_token"];
    return { env, file: { path, name: "auth.json", keys, section: "tokens", tokens, stamp: "last_refresh" } };
  },

  launch({ confinement, checkout, folder }) {
    const asking = confinement === "asking";
    const mode = asking ? "read-only" : "agent-full-access";
    const settings = {
      ...userSettings(),
      check_for_update_on_startup: false,
      cli_auth_credentials_store: "file",
      tools: { update_plan: { enabled: true } },
      // An untrusted project's own settings, hooks and MCP servers do not load.
      projects: { [checkout]: { trust_level: asking ? "untrusted" : "trusted" } },
    };
    return {
      env: { CODEX_HOME: folder, INITIAL_AGENT_MODE: mode, NO_BROWSER: "1" },
      files: { "config.toml": stringify(settings) },
      mode,
    };
  },
};
