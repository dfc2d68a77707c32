import { join } from "node:path";
import type { ConvexHttpClient } from "convex/browser";
import { api } from "../convex/_generated/api";
import type { Id } from "../convex/_generated/dataModel";
import { type FileScope, httpClient, Unreachable } from "../host/http";
import { readJson, writeJson } from "../host/json-file";
import { homePath } from "./home";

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

export async function signIn(): Promise<Account> {
  const login = readJson<Login>(join(homePath(), "login.json"));
  if (!login) throw new Error("You are not signed in. Run `slipway start` here, or `slipway login LINK` for a server.");
  const client = httpClient(login.url);
  const token = await client.action(api.auth.token, { secret: login.secret }).catch((error: unknown) => {
    throw error instanceof Unreachable
      ? new Error(`${error.message} Check that \`slipway start\` is running there.`)
      : error;
  });
  if (!token)
    throw new Error(`${login.url} does not accept this sign-in any more. Run \`slipway login LINK\` with a new link.`);
  client.setAuth(token);
  const scope = { workspaceId: login.workspaceId };
  return { ...login, client, scope, files: { url: login.url, token, query: scope } };
}
