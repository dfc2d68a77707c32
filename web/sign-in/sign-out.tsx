import { LogOut } from "lucide-react";
import { type ReactNode, use } from "react";
import { api } from "../../convex/_generated/api";
import { convex } from "../backend/client";
import { storeSecret } from "../backend/session";
import { Button } from "../ui/button";
import { Callout, Refusal } from "../ui/states";
import { useAttempt } from "../ui/use-attempt";
import { forgetDrafts } from "../ui/use-draft";
import { useTitle } from "../ui/use-title";
import { AccountContext } from "./account";
import { Entrance } from "./entrance";

export async function signDeviceOut(): Promise<void> {
  await convex.mutation(api.auth.signOut, {});
  storeSecret(null);
}

export function SignOutButton({ className }: { className?: string }): ReactNode {
  const account = use(AccountContext);
  const { run, error, pending } = useAttempt();
  async function signOut(): Promise<void> {
    forgetDrafts();
    await (account ? account.signOut() : signDeviceOut());
  }
  return (
    <>
      <Refusal error={error} />
      <Button className={className} disabled={pending} onClick={() => run(signOut)}>
        <LogOut /> Sign out
      </Button>
    </>
  );
}

/** For someone who is signed in and has no workspace: they have left, been removed, or not been invited yet. */
export function Uninvited({ spentLink }: { spentLink?: boolean }): ReactNode {
  const account = use(AccountContext);
  useTitle("No workspace");
  return (
    <Entrance title="You are in no workspace">
      {spentLink && <Callout tone="warn">This link has been used or has expired. Each link works once.</Callout>}
      <p className="wrap-anywhere text-muted">
        {account?.email && `You are signed in as ${account.email}. `}
        Ask an admin for an invitation link, and open it in this browser.
      </p>
      <SignOutButton />
    </Entrance>
  );
}
