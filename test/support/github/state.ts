import type { BareGit, Identity } from "./bare-git";

export type User = Identity & { id: number; login: string };

/** Holds the token. */
export const OWNER: User = { id: 1, login: "owner", name: "Owner", email: "owner@example.com" };

/** Does what a test or the page does by hand. */
export const TEAMMATE: User = { id: 2, login: "teammate", name: "Teammate", email: "teammate@example.com" };

export type Repository = {
  id: number;
  owner: string;
  name: string;
  defaultBranch: string;
  git: BareGit;
  pulls: PullRequest[];
};

export type PullRequest = {
  id: number;
  repository: Repository;
  number: number;
  user: User;
  title: string;
  body: string | null;
  draft: boolean;
  head: { ref: string; sha: string };
  base: { ref: string; sha: string };
  createdAt: string;
  updatedAt: string;
  closedAt: string | null;
  merge: { sha: string; by: User } | null;
};

export type PullRequestEvent = {
  pull: PullRequest;
  sender: User;
  details:
    | { action: "opened" | "closed" | "reopened" }
    | { action: "synchronize"; before: string; after: string }
    | { action: "edited"; changes: Record<string, { from: string }> };
};

export type Site = {
  /** Laid out like Enterprise Server: pages and git at the root, REST under /api/v3. */
  url: string;
  /** By lower-case `owner/name`. */
  repositories: Map<string, Repository>;
  nextId(): number;
  announce(event: PullRequestEvent): void;
};

export const API_PATH = "/api/v3";

/** An error as GitHub's REST API words it. */
export class Refusal extends Error {
  constructor(
    readonly status: 400 | 401 | 404 | 405 | 409 | 422,
    message: string,
    readonly errors?: { resource: string; code: string; field?: string; message?: string }[],
  ) {
    super(message);
  }
}

export function requireRepository(site: Site, slug: string): Repository {
  const repository = site.repositories.get(slug.toLowerCase());
  if (!repository) throw new Refusal(404, "Not Found");
  return repository;
}

export function requirePull(site: Site, slug: string, number: number | string): PullRequest {
  const pull = requireRepository(site, slug).pulls[Number(number) - 1];
  if (!pull) throw new Refusal(404, "Not Found");
  return pull;
}

export function slugOf({ owner, name }: { owner: string; name: string }): string {
  return `${owner}/${name}`;
}

/** GitHub's clock has whole seconds, so events often tie. */
export function timestamp(): string {
  return new Date().toISOString().replace(/\.\d+/, "");
}
