import type { Confinement } from "../sandbox/confinement";
import type { LoginFile } from "./login";

export interface Setting {
  confinement: Confinement["kind"];
  checkout: string;
  /** This folder for the agent's own files. */
  folder: string;
}

/** What a run needs to be signed in as the host's owner. */
export interface Login {
  env: Record<string, string>;
  file?: LoginFile;
  /** The ACP method to authenticate with, if the agent asks. */
  authMethod?: string;
}

/** What the host found for a built-in agent: its adapter's script, the Node that runs it, and a login. */
export interface Installed {
  node: string;
  script: string;
  login: Login;
}

export interface Launch {
  env: Record<string, string>;
  /** By name, to write into the agent's folder. */
  files?: Record<string, string>;
  /** The value for the session's `mode` option. */
  mode?: string;
  /** Words of the adapter's that would mislead, and are left out of the transcript. */
  falseAlarm?: RegExp;
  sessionMeta?: Record<string, unknown>;
}

/** All that sets one built-in agent apart from the others. */
export interface Profile {
  adapter: { package: string; version: string; node: [major: number, minor: number] };
  /** `token` is the one from `slipway agent login`. Undefined when the host's owner is not signed in. */
  findLogin(token: string | undefined): Login | undefined;
  /** What in the agent's folder holds its sessions. Copied to another host, they resume there. */
  sessionFolders: string[];
  /** How to sign in. */
  loginAdvice: string;
  /** What `slipway agent login` asks for. */
  tokenHint: string;
  launch(setting: Setting, agent: Installed): Launch;
}
