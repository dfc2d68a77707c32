import type { HostFolders } from "./folders";
import { readJson, writeJson } from "./json-file";

/** What a project's runs may reach beyond the sandbox's defaults. */
export interface Grants {
  read: string[];
  write: string[];
  env: string[];
}

/** What the host's owner has set. Commands write it, and a running host reads it afresh for each run. */
export interface HostConfig {
  /** The command line of each added agent. */
  agents: Record<string, string[]>;
  /** Adapter versions chosen in place of the pinned ones. */
  versions: Record<string, string>;
  /** Tokens from `agent login`. */
  tokens: Record<string, string>;
  /** By project key. */
  grants: Record<string, Grants>;
}

export function readConfig(folders: HostFolders): HostConfig {
  return { agents: {}, versions: {}, tokens: {}, grants: {}, ...readJson<HostConfig>(folders.config) };
}

export function editConfig(folders: HostFolders, edit: (config: HostConfig) => void): void {
  const config = readConfig(folders);
  edit(config);
  writeJson(folders.config, config);
}

export function grantsFor(config: HostConfig, projectKey: string): Grants {
  return config.grants[projectKey] ?? { read: [], write: [], env: [] };
}
