import { API_PATH, type PullRequest, type Repository, type Site, slugOf, type User } from "./state";

export function userPayload(site: Site, { id, login }: Pick<User, "id" | "login">, type = "User") {
  return { id, login, type, site_admin: false, html_url: `${site.url}/${login}` };
}

export function repositoryPayload(site: Site, repository: Repository) {
  const slug = slugOf(repository);
  return {
    id: repository.id,
    node_id: `R_${repository.id}`,
    name: repository.name,
    full_name: slug,
    owner: userPayload(site, { id: 100, login: repository.owner }, "Organization"),
    private: true,
    fork: false,
    archived: false,
    url: `${site.url}${API_PATH}/repos/${slug}`,
    html_url: `${site.url}/${slug}`,
    clone_url: `${site.url}/${slug}.git`,
    default_branch: repository.defaultBranch,
  };
}

/** The shape in lists, which has `merged_at` but no `merged`. */
export function listedPullPayload(site: Site, pull: PullRequest) {
  const repo = repositoryPayload(site, pull.repository);
  const branch = ({ ref, sha }: PullRequest["head"]) => ({
    label: `${repo.owner.login}:${ref}`,
    ref,
    sha,
    user: repo.owner,
    repo,
  });
  return {
    id: pull.id,
    node_id: `PR_${pull.id}`,
    number: pull.number,
    url: `${repo.url}/pulls/${pull.number}`,
    html_url: `${repo.html_url}/pull/${pull.number}`,
    state: pull.closedAt ? ("closed" as const) : ("open" as const),
    locked: false,
    draft: pull.draft,
    title: pull.title,
    body: pull.body,
    user: userPayload(site, pull.user),
    labels: [],
    assignees: [],
    requested_reviewers: [],
    created_at: pull.createdAt,
    updated_at: pull.updatedAt,
    closed_at: pull.closedAt,
    merged_at: pull.merge && pull.closedAt,
    merge_commit_sha: pull.merge?.sha ?? null,
    head: branch(pull.head),
    base: branch(pull.base),
  };
}

/** `mergeable` is null until GitHub has worked it out, as it usually is in deliveries. */
export function pullPayload(site: Site, pull: PullRequest, mergeable: boolean | null = null) {
  return {
    ...listedPullPayload(site, pull),
    merged: pull.merge !== null,
    merged_by: pull.merge && userPayload(site, pull.merge.by),
    mergeable,
    mergeable_state: mergeable === null ? "unknown" : mergeable ? "clean" : "dirty",
  };
}
