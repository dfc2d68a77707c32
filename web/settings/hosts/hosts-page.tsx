import type { ReactNode } from "react";
import { api } from "../../../convex/_generated/api";
import { convex } from "../../backend/client";
import { CodeSpans } from "../../ui/code-spans";
import { Callout, Loading } from "../../ui/states";
import { useWorkspace } from "../../workspace/workspace";
import { PageHeading, Section, SingleUse } from "../parts";
import { usePublicUrls } from "../use-public-urls";
import { HostPanel } from "./host-panel";

export function HostSettings(): ReactNode {
  const { workspaceId, hosts, isMember } = useWorkspace();
  const { backendUrl } = usePublicUrls();
  if (!hosts) return <Loading />;
  async function command(): Promise<string> {
    const code = await convex.mutation(api.hosts.code, { workspaceId });
    return `slipway host connect ${backendUrl} ${code} && slipway host run`;
  }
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
          hint={
            <CodeSpans text="Paste the command on the machine within ten minutes. Later, `slipway service install --host` keeps it running." />
          }
        >
          <SingleUse action="Make a command" label="Command" url={backendUrl} make={command} />
        </Section>
      )}
    </>
  );
}
