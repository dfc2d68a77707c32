import { execaSync } from "execa";

/** What npm needs, under a scratch HOME, to use the caller's registry and cache. No credential is among them. */
export function npmEnvironment(): Record<string, string> {
  const config = JSON.parse(execaSync("npm", ["config", "list", "--json"]).stdout);
  const settings = ["registry", "cache", "cafile", "proxy", "https-proxy"].filter((name) => config[name]);
  return {
    ...Object.fromEntries(settings.map((name) => [`npm_config_${name.replace("-", "_")}`, config[name]])),
    npm_config_prefer_offline: "true",
    npm_config_audit: "false",
    npm_config_update_notifier: "false",
  };
}
