import { type ReactNode, useState } from "react";
import { api } from "../../convex/_generated/api";
import { signInPath } from "../../convex/domain/names";
import type { Role } from "../../convex/domain/roles";
import { convex } from "../backend/client";
import { Avatar } from "../ui/avatar";
import { TextField } from "../ui/form";
import { type Option, Picker } from "../ui/picker";
import { Callout, Loading } from "../ui/states";
import { capitalize } from "../ui/words";
import { useWorkspace } from "../workspace/workspace";
import { PageHeading, SaveForm, Section, SingleUse } from "./parts";
import { usePublicUrls } from "./use-public-urls";

type InvitedRole = Exclude<Role, "owner">;

const INVITED_ROLES: Option<InvitedRole>[] = [
  { value: "viewer", label: "Viewer", hint: "Reads everything" },
  { value: "member", label: "Member", hint: "Starts and steers issues" },
  { value: "admin", label: "Admin", hint: "Also changes settings" },
];

export function MemberSettings(): ReactNode {
  const { workspaceId, name, members, user, isAdmin } = useWorkspace();
  const [role, setRole] = useState<InvitedRole>("member");
  const { appUrl } = usePublicUrls();
  if (!members) return <Loading />;
  const invite = async (): Promise<string> =>
    appUrl + signInPath(await convex.mutation(api.workspaces.invite, { workspaceId, role }));
  return (
    <>
      <PageHeading title="Members">Everyone in {name} sees the same board, as it changes.</PageHeading>
      <ul aria-label="Members" className="panel divide-y">
        {members.map((member) => (
          <li key={member.userId} className="flex h-12 items-center gap-3 px-4 sm:px-5">
            <Avatar name={member.name} large />
            <span className="truncate font-medium">{member.name}</span>
            {member.userId === user._id && <span className="chip shrink-0">You</span>}
            <span className="ml-auto text-muted">{capitalize(member.role)}</span>
          </li>
        ))}
      </ul>
      {isAdmin ? (
        <>
          <Section title="Invite someone" hint="A link lets one person in, and lasts for seven days.">
            <SingleUse key={role} action="Make an invitation link" label="Invitation link" url={appUrl} make={invite}>
              <div className="w-32">
                <Picker label="Role" look="field" options={INVITED_ROLES} value={role} onChange={setRole} />
              </div>
            </SingleUse>
          </Section>
          <Section title="Workspace">
            <SaveForm
              saved={{ name }}
              onSave={(edits) => convex.mutation(api.workspaces.rename, { workspaceId, name, ...edits })}
            >
              {(values, set) => (
                <TextField
                  label="Workspace name"
                  required
                  value={values.name}
                  onChange={(text) => set({ name: text })}
                />
              )}
            </SaveForm>
          </Section>
        </>
      ) : (
        <Callout tone="info">To invite someone, ask an admin.</Callout>
      )}
    </>
  );
}
