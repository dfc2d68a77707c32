import { useQuery } from "convex/react";
import { KeyRound, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "../../convex/_generated/api";
import { convex } from "../backend/client";
import { Button, IconButton } from "../ui/button";
import { Form, TextField } from "../ui/form";
import { Refusal } from "../ui/states";
import { useAttempt } from "../ui/use-attempt";
import { useWorkspace } from "../workspace/workspace";
import { Section } from "./parts";

export function Secrets({ project }: { project: string }): ReactNode {
  const { workspaceId, isAdmin } = useWorkspace();
  const names = useQuery(api.secrets.names, { workspaceId, project });
  const [name, setName] = useState("");
  const [value, setValue] = useState("");
  const { run, error, pending } = useAttempt();
  async function store(): Promise<void> {
    await convex.action(api.secrets.set, { workspaceId, project, name, value });
    setName("");
    setValue("");
  }
  const remove = (name: string): Promise<boolean> =>
    run(() => convex.mutation(api.secrets.remove, { workspaceId, project, name }));

  return (
    <Section
      title="Secrets"
      hint="Environment variables for runs. They are stored encrypted, masked in transcripts, and never shown again."
    >
      {names?.length === 0 && !isAdmin && <p className="text-muted">This project has none.</p>}
      <ul className="divide-y rounded-md border empty:hidden">
        {names?.map((each) => (
          <li key={each} className="flex h-9 items-center gap-2 pr-1 pl-3">
            <KeyRound className="text-muted" />
            <span className="flex-1 truncate font-mono text-xs">{each}</span>
            {isAdmin && (
              <IconButton label={`Remove ${each}`} onClick={() => remove(each)}>
                <Trash2 />
              </IconButton>
            )}
          </li>
        ))}
      </ul>
      {isAdmin && (
        <Form className="flex flex-col gap-4" onSubmit={() => run(store)}>
          <div className="grid gap-4 sm:grid-cols-2">
            <TextField label="Name" placeholder="NPM_TOKEN" code required value={name} onChange={setName} />
            {/* Not a password field, which would drop the line breaks of a pasted key. */}
            <div className="[&_textarea]:resize-none [&_textarea]:[-webkit-text-security:disc]">
              <TextField label="Value" code required rows={1} value={value} onChange={setValue} />
            </div>
          </div>
          <Refusal error={error} />
          <Button type="submit" className="self-start" disabled={pending}>
            {names?.includes(name.trim()) ? "Replace secret" : "Add secret"}
          </Button>
        </Form>
      )}
    </Section>
  );
}
