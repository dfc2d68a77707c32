import { join } from "node:path";
import type { ConvexHttpClient } from "convex/browser";
import { api } from "../convex/_generated/api";
import type { Id } from "../convex/_generated/dataModel";
import { type FileScope, httpClient, Unreachable } from "../host/http";
import { readJson, writeJson } from "../host/json-file";
import { homePath } from "./home";
import { parseOrigin } from "./input";

/** Who this SLIPWAY_HOME is signed in as. */
export interface Login {
  url: string;
  /** Where people open the board. */
  publicUrl: string;
  secret: string;
  workspaceId: Id<"workspaces">;
  slug: string;
}

export function saveLogin(home: string, login: Login): void {
  writeJson(join(home, "login.json"), login);
}

export interface Account extends Login {
  client: ConvexHttpClient;
  /** The argument that most functions take. */
  scope: { workspaceId: Id<"workspaces"> };
  files: FileScope;
}

export async function authenticate(url: string, secret: string): Promise<{ client: ConvexHttpClient; token: string }> {
  const client = httpClient(url);
  const token = await client.action(api.auth.token, { secret }).catch((error: unknown) => {
    throw error instanceof Unreachable
      ? new Error(`${error.message} Check that \`slipway start\` is running there.`)
      : error;
  });
  if (!token)
    throw new Error(
      `${url} does not accept this sign-in or key. Run \`slipway login LINK\` with a new link, or make a new key.`,
    );
  client.setAuth(token);
  return { client, token };
}

/** Finds out whose a secret is, and their first workspace. */
export async function discoverLogin(
  url: string,
  secret: string,
): Promise<{ login: Login; name: string; workspace: string }> {
  const { client } = await authenticate(url, secret);
  const { user, workspaces } = await client.query(api.workspaces.mine, {});
  const [workspace] = workspaces;
  if (!workspace) throw new Error(`${user.name} belongs to no workspace at ${url}. Ask for an invitation.`);
  const login = { url, publicUrl: url, secret, workspaceId: workspace._id, slug: workspace.slug };
  return { login, name: user.name, workspace: workspace.name };
}

async function currentLogin(): Promise<Login> {
  const { SLIPWAY_URL: url, SLIPWAY_API_KEY: key } = process.env;
  if (url && key) return (await discoverLogin(parseOrigin(url), key.trim())).login;
  if (url || key) throw new Error("SLIPWAY_URL and SLIPWAY_API_KEY go together. Set both, or neither.");
  const login = readJson<Login>(join(homePath(), "login.json"));
  if (!login) throw new Error("You are not signed in. Run `slipway start` here, or `slipway login LINK` for a server.");
  return login;
}

export async function signIn(): Promise<Account> {
  const login = await currentLogin();
  const { client, token } = await authenticate(login.url, login.secret);
  const scope = { workspaceId: login.workspaceId };
  return { ...login, client, scope, files: { url: login.url, token, query: scope } };
}
