import { join } from "node:path";

const CERTIFICATE_VARIABLES = [
  ...["SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"],
  ...["GIT_SSL_CAINFO", "PIP_CERT", "NIX_SSL_CERT_FILE"],
];

/** The only variables of the host's that every run gets. */
const SHARED_VARIABLES = [
  ...["LANG", "LC_ALL", "LC_CTYPE", "USER", "LOGNAME", "SHELL", "JAVA_HOME", "GOROOT", "DEVELOPER_DIR"],
  ...["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"],
  ...CERTIFICATE_VARIABLES,
];

/** Those of the host's variables that are set. */
export function hostVariables(names: string[]): Record<string, string> {
  return Object.fromEntries(names.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : [])));
}

export function sharedEnvironment(): { read: string[]; env: Record<string, string> } {
  return {
    read: Object.values(hostVariables(CERTIFICATE_VARIABLES)),
    // Agents print a limit's reset time in their own zone, often without naming it.
    env: { ...hostVariables(SHARED_VARIABLES), TZ: "UTC", TERM: "dumb" },
  };
}

const CACHE_FOLDERS: Record<string, string> = {
  XDG_CACHE_HOME: "xdg",
  npm_config_cache: "npm",
  PNPM_HOME: "pnpm",
  YARN_CACHE_FOLDER: "yarn",
  BUN_INSTALL_CACHE_DIR: "bun",
  CARGO_HOME: "cargo",
  GOMODCACHE: "go",
  GRADLE_USER_HOME: "gradle",
};

/** Points package managers at a folder that the project's issues share. */
export function cacheVariables(folder: string): Record<string, string> {
  return Object.fromEntries(Object.entries(CACHE_FOLDERS).map(([variable, name]) => [variable, join(folder, name)]));
}

/** The values of those variables that are named like a credential. */
export function credentialsAmong(env: Record<string, string>): string[] {
  return Object.entries(env).flatMap(([name, value]) =>
    /KEY|TOKEN(?!S)|SECRET|PASS|CREDENTIAL|HEADERS/i.test(name) ? [value] : [],
  );
}
