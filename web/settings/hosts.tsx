import { Server } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "../../convex/_generated/api";
import { agentLabel } from "../../convex/domain/names";
import type { HostAgent, HostProfile } from "../../convex/domain/scheduling";
import { BACKEND_URL, convex } from "../backend/client";
import type { Host } from "../backend/types";
import { classes } from "../ui/classes";
import { CodeSpans } from "../ui/code-spans";
import { Switch } from "../ui/form";
import { AgentIcon } from "../ui/icons";
import { Callout, Loading, Refusal } from "../ui/states";
import { formatTime } from "../ui/time";
import { useAttempt } from "../ui/use-attempt";
import { count } from "../ui/words";
import { useWorkspace } from "../workspace/workspace";
import { PageHeading, Section, SingleUse } from "./parts";

const CONFINEMENT: Record<HostProfile["confinement"], { name: string; warning?: string }> = {
  sandbox: { name: "Sandboxed" },
  asking: {
    name: "Asks first",
    warning:
      "No sandbox works on this machine, so a person approves each command. Installing bubblewrap mends that on Linux.",
  },
  trusted: { name: "Unconfined", warning: "It runs with `--trust-agents`: agents can do anything that its user can." },
};

export function HostSettings(): ReactNode {
  const { workspaceId, hosts, isMember } = useWorkspace();
  if (!hosts) return <Loading />;
  const command = async (): Promise<string> =>
    `slipway host connect ${BACKEND_URL} ${await convex.mutation(api.hosts.code, { workspaceId })}`;
  return (
    <>
      <PageHeading title="Hosts">
        Machines that claim issues and run agents, with their owner's agent login.
      </PageHeading>
      {hosts.length === 0 && (
        <Callout tone="warn">
          No host yet, so nothing can run. {isMember ? "Connect one below." : "Ask a member to connect one."}
        </Callout>
      )}
      {hosts.map((host) => (
        <HostPanel key={host._id} host={host} />
      ))}
      {isMember && (
        <Section
          title="Connect a host"
          hint={<CodeSpans text="Run the command on the machine within ten minutes, and then `slipway host run`." />}
        >
          <SingleUse action="Make a command" label="Command" url={BACKEND_URL} make={command} />
        </Section>
      )}
    </>
  );
}

function HostPanel({ host }: { host: Host }): ReactNode {
  const { user, isMember } = useWorkspace();
  const { profile, online } = host;
  const confinement = profile && CONFINEMENT[profile.confinement];
  const facts = [
    `Owned by ${host.owner}`,
    host.shared ? "Shared" : "Personal",
    confinement?.name,
    profile && `${count(profile.concurrency, "run")} at once`,
    profile && `v${profile.version}`,
  ];
  return (
    <section aria-label={host.name} className="panel flex flex-col gap-4 p-4 sm:p-5">
      <div className="flex items-start gap-3">
        <span className="grid size-10 shrink-0 place-items-center rounded-lg bg-wash">
          <Server className="size-4 text-muted" />
        </span>
        <div className="min-w-0 flex-1">
          <h2 className="truncate text-base font-semibold">{host.name}</h2>
          <p className="text-xs wrap-anywhere text-muted">{facts.filter(Boolean).join(" · ")}</p>
        </div>
        <span className="chip shrink-0 gap-1.5 px-2">
          <span className={classes("size-1.5 rounded-full", online ? "bg-good" : "bg-muted")} />
          {online ? "Online" : "Offline"}
        </span>
      </div>
      {!online && (
        <Callout tone="info">
          <CodeSpans text="Start it with `slipway start` or `slipway host run`." />
        </Callout>
      )}
      {confinement?.warning && (
        <Callout tone="warn">
          <CodeSpans text={confinement.warning} />
        </Callout>
      )}
      <ul aria-label="Agents" className="divide-y rounded-md border empty:hidden">
        {profile?.agents.map((agent) => (
          <AgentRow key={agent.name} host={host} agent={agent} />
        ))}
      </ul>
      {isMember && host.ownerId === user._id && <Sharing host={host} />}
    </section>
  );
}

function AgentRow({ host, agent: { name, problem } }: { host: Host; agent: HostAgent }): ReactNode {
  const limit = host.limits.find(({ agent }) => agent === name);
  const obstacle = problem ?? (limit && `At its usage limit until ${formatTime(limit.until)}.`);
  return (
    <li className="flex items-start gap-x-3 px-3 py-2 max-sm:flex-col">
      <span className="flex w-32 shrink-0 items-center gap-2 font-medium">
        <AgentIcon agent={name} /> <span className="truncate">{agentLabel(name)}</span>
      </span>
      <span className={classes("min-w-0 wrap-anywhere", obstacle ? "text-warn" : "text-muted")}>
        <CodeSpans text={obstacle ?? (host.online ? "Ready" : "Ready when the host is online")} />
      </span>
    </li>
  );
}

function Sharing({ host }: { host: Host }): ReactNode {
  const { workspaceId } = useWorkspace();
  const { run, error } = useAttempt();
  const forced = host.profile?.shared;
  return (
    <>
      <Switch
        label="Share with the workspace"
        hint={
          forced
            ? "It was started with --shared. Restart it without that to stop sharing."
            : "Everyone's issues may then use this machine and your agent login."
        }
        checked={host.shared}
        disabled={forced}
        onChange={(shared) => run(() => convex.mutation(api.hosts.share, { workspaceId, hostId: host._id, shared }))}
      />
      <Refusal error={error} />
    </>
  );
}
