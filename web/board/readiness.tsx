import { useQuery } from "convex/react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { api } from "../../convex/_generated/api";
import { Callout } from "../ui/states";
import { settingsPath } from "../workspace/paths";
import { useWorkspace } from "../workspace/workspace";

/** Names what would keep an issue from reaching a pull request, before anyone has to wait to find out. */
export function Readiness(): ReactNode {
  const { workspaceId, slug, projects, hosts, user, isMember, isAdmin } = useWorkspace();
  const github = useQuery(api.github.connection.status, { workspaceId });
  if (!isMember || !projects || !hosts || !github) return null;

  const needsGitHub = !github.account && projects.some(({ repository }) => repository.kind === "github");
  const online = hosts.filter((host) => host.online);
  const usable = online.filter(
    ({ shared, ownerId, draining, problem }) => (shared || ownerId === user._id) && !draining && !problem,
  );
  const ready = usable.some(({ profile }) => profile?.agents.some(({ problem }) => !problem));
  const noHost = online.length === 0 ? "No host is online" : "No host takes your issues";

  const link = (section: string, text: string): ReactNode => (
    <Link href={settingsPath(slug, section)} className="link font-medium">
      {text}
    </Link>
  );
  return (
    <>
      {needsGitHub && (
        <Callout tone="warn">
          GitHub is not connected, so no pull request can be opened.{" "}
          {isAdmin ? link("github", "Connect GitHub") : "Ask an admin to connect it."}
        </Callout>
      )}
      {!ready && (
        <Callout tone="warn">
          {usable.length === 0 ? noHost : "No host has an agent ready"}, so what you start will wait in Todo.{" "}
          {link("hosts", "See hosts")}
        </Callout>
      )}
    </>
  );
}
