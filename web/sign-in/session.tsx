import { ConvexProviderWithAuth, useQuery } from "convex/react";
import type { ReactNode } from "react";
import { api } from "../../convex/_generated/api";
import { convex } from "../backend/client";
import { useDeviceAuth } from "../backend/session";
import { Button } from "../ui/button";
import { onDemand } from "../ui/on-demand";
import { Loading } from "../ui/states";
import { ConnectionBanner } from "../workspace/connection-banner";
import { Entrance } from "./entrance";

// The app's error boundary is inside the session, so it cannot catch a failure to load this.
const ClerkSession = onDemand<{ publishableKey: string; children: ReactNode }>(
  () =>
    import("./clerk-session").then(
      (code) => code.ClerkSession,
      () => NotLoaded,
    ),
  <Loading />,
);

function NotLoaded(): ReactNode {
  return (
    <Entrance title="The sign-in did not load">
      <p className="text-muted">Check your connection, then reload.</p>
      <Button onClick={() => location.reload()}>Reload</Button>
    </Entrance>
  );
}

/** A browser that has a secret of its own uses it, with no wait to learn whether the deployment has Clerk. */
export function Session({ children }: { children: ReactNode }): ReactNode {
  const { isAuthenticated: hasSecret } = useDeviceAuth();
  const clerkKey = useQuery(api.auth.clerkKey, hasSecret ? "skip" : {});
  if (hasSecret || clerkKey === null) {
    return (
      <ConvexProviderWithAuth client={convex} useAuth={useDeviceAuth}>
        {children}
      </ConvexProviderWithAuth>
    );
  }
  if (clerkKey) return <ClerkSession publishableKey={clerkKey}>{children}</ClerkSession>;
  return (
    <>
      <ConnectionBanner />
      <Loading />
    </>
  );
}
