import { LogOut } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "../../convex/_generated/api";
import { signInPath } from "../../convex/domain/names";
import { convex } from "../backend/client";
import { storeSecret } from "../backend/session";
import { Button } from "../ui/button";
import { TextField } from "../ui/form";
import { Refusal } from "../ui/states";
import { useAttempt } from "../ui/use-attempt";
import { forgetDrafts } from "../ui/use-draft";
import { useWorkspace } from "../workspace/workspace";
import { PageHeading, SaveForm, Section, SingleUse } from "./parts";
import { usePublicUrls } from "./use-public-urls";

async function signOut(): Promise<void> {
  await convex.mutation(api.auth.signOut, {});
  forgetDrafts();
  storeSecret(null);
}

export function ProfileSettings(): ReactNode {
  const { user } = useWorkspace();
  const { run, error, pending } = useAttempt();
  const { appUrl } = usePublicUrls();
  const deviceLink = async (): Promise<string> => appUrl + signInPath(await convex.mutation(api.auth.deviceCode, {}));
  const saved = { name: user.name, email: user.email ?? "" };
  return (
    <>
      <PageHeading title="Profile">How you appear on the board and in commits.</PageHeading>
      <Section title="About you">
        <SaveForm saved={saved} onSave={(edits) => convex.mutation(api.workspaces.editProfile, { ...saved, ...edits })}>
          {(values, set) => (
            <div className="grid gap-4 sm:grid-cols-2">
              <TextField label="Name" required value={values.name} onChange={(name) => set({ name })} />
              <TextField
                label="Email"
                hint="Commits made for you credit this address."
                value={values.email}
                onChange={(email) => set({ email })}
              />
            </div>
          )}
        </SaveForm>
      </Section>
      <Section title="Another device" hint="Whoever opens the link is signed in as you. It works once, within an hour.">
        <SingleUse action="Make a sign-in link" label="Sign-in link" url={appUrl} make={deviceLink} />
      </Section>
      <Section title="This browser" hint="There is no password, so signing in again takes a new link.">
        <Refusal error={error} />
        <Button className="self-start" disabled={pending} onClick={() => run(signOut)}>
          <LogOut /> Sign out
        </Button>
      </Section>
    </>
  );
}
