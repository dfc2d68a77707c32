import { randomBytes } from "node:crypto";
import { type Credential, type Permissions, Refusal, type Repository, type Role, type Site, type User } from "./state";

const ROLES: Role[] = ["none", "read", "triage", "write", "maintain", "admin"];

export function addUser(site: Site, login: string, role: Role): User {
  const user = { id: site.nextId(), login, name: login, email: `${login}@example.com`, role };
  site.users.set(login.toLowerCase(), user);
  return user;
}

export function requireUser(site: Site, login: string): User {
  const user = site.users.get(login.toLowerCase());
  if (!user) throw new Refusal(404, `${login} is not a user`);
  return user;
}

/** The account that an App acts as. */
export function botOf(site: Site, appSlug: string): User {
  return site.users.get(`${appSlug}[bot]`) ?? addUser(site, `${appSlug}[bot]`, "none");
}

export function roleOf(repository: Repository, user: User): Role {
  return repository.roles.get(user) ?? user.role;
}

export function hasRole(repository: Repository, user: User, least: Role): boolean {
  return ROLES.indexOf(roleOf(repository, user)) >= ROLES.indexOf(least);
}

export function issueUserToken(site: Site, user: User, scopes = ["repo", "workflow"], token = randomToken("ghp")) {
  site.credentials.set(token, { kind: "user", token, user, scopes });
  return token;
}

export function randomToken(prefix: string): string {
  return `${prefix}_${randomBytes(18).toString("hex")}`;
}

/** Such a token has no scopes to show, and can never read checks. */
export function isFineGrained({ token }: Credential): boolean {
  return token.startsWith("github_pat_");
}

/** Undefined for a token that is unknown, revoked or expired. */
export function credentialFor(site: Site, token: string): Credential | undefined {
  const credential = site.credentials.get(token);
  if (credential?.kind !== "installation") return credential;
  return credential.expiresAt > Date.now() && site.installations.has(credential.installation) ? credential : undefined;
}

export function canSee(credential: Credential, repository: Repository): boolean {
  if (credential.kind === "user") {
    return credential.scopes.includes("repo") && hasRole(repository, credential.user, "read");
  }
  const { installation, repositories = installation.repositories } = credential;
  return installation.repositories.includes(repository) && repositories.includes(repository);
}

export function grants(permissions: Permissions, name: string, level: "read" | "write"): boolean {
  return permissions[name] === "write" || permissions[name] === level;
}

/** Whether a credential that sees the repository may use one of an App's permissions, or a person's equivalent. */
export function may(credential: Credential, repository: Repository, name: string, level: "read" | "write"): boolean {
  if (credential.kind === "installation") return grants(credential.permissions, name, level);
  if (name === "administration") return hasRole(repository, credential.user, "admin");
  // Whoever can read a repository can comment, review and propose changes.
  return (
    level === "read" || name === "issues" || name === "pull_requests" || hasRole(repository, credential.user, "write")
  );
}
