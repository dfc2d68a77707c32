import { useQuery } from "convex/react";
import { CircleCheck } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "../../convex/_generated/api";
import { isLoopback, WEBHOOK_PATH } from "../../convex/domain/github";
import { convex, SITE_URL } from "../backend/client";
import { Button } from "../ui/button";
import { CodeSpans } from "../ui/code-spans";
import { CopyField } from "../ui/copy-field";
import { Form, TextField } from "../ui/form";
import { Callout, Loading, Refusal } from "../ui/states";
import { useAttempt } from "../ui/use-attempt";
import { useWorkspace } from "../workspace/workspace";
import { PageHeading, Section } from "./parts";

export function GitHubSettings(): ReactNode {
  const { workspaceId, isAdmin } = useWorkspace();
  const status = useQuery(api.github.connection.status, { workspaceId });
  if (!status) return <Loading />;
  const { account, acceptsWebhooks } = status;
  return (
    <>
      <PageHeading title="GitHub">
        Slipway opens pull requests and follows them. No agent ever sees the token.
      </PageHeading>
      <Section title="Connection">
        {account ? (
          <Working>
            Connected as <strong className="font-medium">{account.login}</strong> at {account.apiUrl}
          </Working>
        ) : (
          <Callout tone="warn">
            Not connected. {isAdmin ? "Paste a token below." : "Ask an admin to connect it."}
          </Callout>
        )}
        {isAdmin && <TokenForm connectedTo={account?.apiUrl} />}
      </Section>
      <Section
        title="Webhook"
        hint="Add this URL to the repository's webhooks, as JSON with pull request events, so that cards move the moment something happens."
      >
        <CopyField label="Webhook URL" value={SITE_URL + WEBHOOK_PATH} />
        {isLoopback(new URL(SITE_URL).hostname) && (
          <Callout tone="info">GitHub cannot reach this address. Use the same path on the server's public one.</Callout>
        )}
        {acceptsWebhooks ? (
          <Working>A secret is set. Give GitHub the same one.</Working>
        ) : (
          <Callout tone="info">
            <CodeSpans text="No secret is set, so every delivery is refused. Set `GITHUB_WEBHOOK_SECRET` on the server, and give GitHub the same one." />
          </Callout>
        )}
      </Section>
    </>
  );
}

function Working({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="flex gap-2">
      <CircleCheck className="mt-0.75 text-good" />
      <p className="min-w-0 wrap-anywhere">{children}</p>
    </div>
  );
}

function TokenForm({ connectedTo }: { connectedTo: string | undefined }): ReactNode {
  const { workspaceId } = useWorkspace();
  const [token, setToken] = useState("");
  const [apiUrl, setApiUrl] = useState(connectedTo ?? "");
  const { run, error, pending } = useAttempt();
  async function connect(): Promise<void> {
    await convex.action(api.github.connection.connect, { workspaceId, token, apiUrl });
    setToken("");
  }
  return (
    <Form className="flex flex-col gap-4" onSubmit={() => run(connect)}>
      <TextField
        label="Token"
        type="password"
        hint={
          <CodeSpans text="It needs to read and write the repositories' pull requests. `gh auth token` prints yours." />
        }
        code
        required
        value={token}
        onChange={setToken}
      />
      <TextField
        label="API URL (optional)"
        placeholder="https://api.github.com"
        hint="Only for GitHub Enterprise."
        code
        value={apiUrl}
        onChange={setApiUrl}
      />
      <Refusal error={error} />
      <Button type="submit" look={connectedTo ? "secondary" : "primary"} className="self-start" disabled={pending}>
        {connectedTo ? "Replace token" : "Connect"}
      </Button>
    </Form>
  );
}
