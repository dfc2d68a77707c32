import { useConvexAuth, useQuery } from "convex/react";
import type { FunctionReturnType } from "convex/server";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Redirect } from "wouter";
import { navigate, useLocationProperty } from "wouter/use-browser-location";
import { api } from "../../convex/_generated/api";
import { newSecret } from "../../convex/domain/credential";
import { convex } from "../backend/client";
import { storeSecret } from "../backend/session";
import { Button } from "../ui/button";
import { Form, TextField } from "../ui/form";
import { Loading, Refusal } from "../ui/states";
import { useAttempt } from "../ui/use-attempt";
import { useTitle } from "../ui/use-title";
import { boardPath } from "../workspace/paths";
import { Entrance } from "./entrance";
import { SignedOut } from "./signed-out";

type LinkFacts = FunctionReturnType<typeof api.auth.describeLink>;

async function redeem(code: string, profile?: { name: string; email: string }): Promise<void> {
  const secret = newSecret();
  await convex.mutation(api.auth.redeemLink, { code, secret, ...profile });
  storeSecret(secret);
  navigate("/", { replace: true });
}

export function SignInPage(): ReactNode {
  const code = useLocationProperty(() => location.hash.slice(1));
  useTitle("Sign in");
  return <OpenedLink key={code} code={code} />;
}

function OpenedLink({ code }: { code: string }): ReactNode {
  const { isLoading, isAuthenticated } = useConvexAuth();
  // Using a link spends it, so the page keeps what the link was when it was opened.
  const [link, setLink] = useState<LinkFacts>();
  const live = useQuery(api.auth.describeLink, link === undefined ? { code } : "skip");
  if (link === undefined && live !== undefined) setLink(live);

  if (link?.kind === "sign-in") return <SignIn code={code} />;
  if (link === undefined || isLoading) return <Loading>Checking the link…</Loading>;
  if (link === null) return isAuthenticated ? <Redirect to="/" replace /> : <SignedOut spentLink={code !== ""} />;
  return (
    <Entrance title={`Join ${link.workspace}`}>
      <p className="text-muted">You are invited with the {link.role} role.</p>
      {isAuthenticated ? <Accept code={code} /> : <Introduce code={code} />}
    </Entrance>
  );
}

function SignIn({ code }: { code: string }): ReactNode {
  const { run, error } = useAttempt();
  const started = useRef(false);
  useEffect(() => {
    if (!started.current) void run(() => redeem(code));
    started.current = true;
  }, [run, code]);
  if (!error) return <Loading>Signing you in…</Loading>;
  return (
    <Entrance title="Could not sign you in">
      <Refusal error={error} />
    </Entrance>
  );
}

function Introduce({ code }: { code: string }): ReactNode {
  const [name, setName] = useState("");
  const [email, setEmail] = useState("");
  const { run, error, pending } = useAttempt();
  return (
    <Form className="flex flex-col gap-4" onSubmit={() => run(() => redeem(code, { name, email }))}>
      <TextField label="Your name" required value={name} onChange={setName} />
      <TextField
        label="Email (optional)"
        hint="Commits made for you credit this address."
        value={email}
        onChange={setEmail}
      />
      <Refusal error={error} />
      <Button type="submit" look="primary" disabled={pending}>
        Join
      </Button>
    </Form>
  );
}

function Accept({ code }: { code: string }): ReactNode {
  const mine = useQuery(api.workspaces.mine);
  const { run, error, pending } = useAttempt();
  async function accept(): Promise<void> {
    navigate(boardPath(await convex.mutation(api.auth.acceptInvitation, { code })), { replace: true });
  }
  return (
    <>
      <Refusal error={error} />
      <Button look="primary" disabled={pending || !mine} onClick={() => run(accept)}>
        <span className="truncate">Join as {mine?.user.name}</span>
      </Button>
    </>
  );
}
