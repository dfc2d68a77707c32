import { api } from "../_generated/api";
import { repositoryName } from "../domain/repository";
import type { Session } from "./session.client";

export async function projectsJson({ client, scope }: Session) {
  const projects = await client.query(api.projects.list, scope);
  return projects.map(({ _id, _creationTime, workspaceId, repository, automation, ...settings }) => ({
    ...settings,
    ...automation,
    repository: repositoryName(repository),
  }));
}
