import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { IssueFolders } from "../folders";

export interface Person {
  name: string;
  email: string;
}

/** Git reads it at each commit. Variables would be fixed before a spare's agent knew whom it works for. */
export const identityFile = ({ identity }: IssueFolders): string => join(identity, "gitconfig");

const quoted = (value: string): string => `"${value.replace(/\p{Cc}/gu, " ").replace(/["\\]/g, "\\$&")}"`;

/** Commits credit `author`. The host commits them, as far as its git says who it is. */
export function writeIdentity(folders: IssueFolders, author: Person, host: Partial<Person>): void {
  const committer = { name: host.name || author.name, email: host.email || author.email };
  const sections = Object.entries({ author, committer }).map(
    ([role, { name, email }]) => `[${role}]\nname = ${quoted(name)}\nemail = ${quoted(email)}\n`,
  );
  mkdirSync(folders.identity, { recursive: true, mode: 0o700 });
  writeFileSync(identityFile(folders), sections.join(""));
}

/** Settings that outrank those of any repository. */
export function gitVariables(settings: Record<string, string>): Record<string, string> {
  const pairs = Object.entries(settings).flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  return { ...Object.fromEntries(pairs), GIT_CONFIG_COUNT: String(pairs.length / 2) };
}
