import type { ReactNode } from "react";
import { api } from "../../convex/_generated/api";
import { parseGithubLink } from "../../convex/domain/github";
import { repositoryName } from "../../convex/domain/repository";
import { convex } from "../backend/client";
import type { Project } from "../backend/types";
import { Button } from "../ui/button";
import { Callout, Refusal } from "../ui/states";
import { useAttempt } from "../ui/use-attempt";
import { useWorkspace } from "../workspace/workspace";

interface ImportOfferProps {
  /** What a field holds. Nothing is offered unless it is the URL of a GitHub issue. */
  text: string;
  project: Project;
  /** Whether the person chose `project`. Otherwise one that works on the issue's repository comes first. */
  chosen: boolean;
  onImported(key: string): void;
}

export function ImportOffer({ text, project, chosen, onImported }: ImportOfferProps): ReactNode {
  const { workspaceId, projects = [] } = useWorkspace();
  const { run, error, pending } = useAttempt();
  const link = parseGithubLink(text);
  if (link?.kind !== "issue") return null;

  const isHome = ({ repository }: Project): boolean =>
    repositoryName(repository).toLowerCase() === link.slug.toLowerCase();
  const { key } = chosen ? project : ([project, ...projects].find(isHome) ?? project);
  const control = (todo: boolean) => ({
    disabled: pending,
    onClick: () =>
      run(() =>
        convex.action(api.github.intake.importIssue, { workspaceId, url: text, project: key, todo }).then(onImported),
      ),
  });
  return (
    <>
      <Callout tone="info">
        <p role="status">
          Import <strong className="font-medium">{`${link.slug}#${link.number}`}</strong> into {key}? It brings its
          title and text, and its pull request closes it on GitHub.
        </p>
        <div className="mt-2 mb-1 flex flex-wrap gap-2">
          <Button {...control(false)}>Import as a draft</Button>
          <Button {...control(true)}>Import and start</Button>
        </div>
      </Callout>
      <Refusal error={error} />
    </>
  );
}
