import { Pencil } from "lucide-react";
import type { ReactNode } from "react";
import type { Attachment } from "../../convex/domain/transcript";
import { AttachmentList } from "../attachments/attachment-list";
import { AttachButton, UploadList } from "../attachments/upload-controls";
import { useUploads } from "../attachments/use-uploads";
import type { Issue } from "../backend/types";
import { Markdown } from "../markdown/markdown";
import { Button } from "../ui/button";
import { Form } from "../ui/form";
import { isCommandEnter, takeFocus } from "../ui/keys";
import { ScrollBox } from "../ui/scroll-box";
import { Callout, Refusal } from "../ui/states";
import { useDraft } from "../ui/use-draft";
import { useWorkspace } from "../workspace/workspace";
import { useIssueEdit } from "./use-issue-edit";

interface Edit {
  /** The body when editing began. */
  original: string;
  body: string;
  attachments: Attachment[];
}

export function Description({ issue }: { issue: Issue }): ReactNode {
  const { isMember } = useWorkspace();
  const [draft, setDraft] = useDraft<Edit | null>(`description:${issue._id}`, null);
  const { body, attachments } = issue;
  return (
    <ScrollBox label="Description" className="min-h-0 flex-1">
      <div className="mx-auto max-w-4xl px-4 py-6 sm:px-6">
        {draft && isMember ? (
          <Editor issue={issue} draft={draft} setDraft={setDraft} />
        ) : (
          <>
            {body ? (
              <Markdown text={body} />
            ) : (
              <p className="text-muted">No description. The agent gets the title alone.</p>
            )}
            <AttachmentList attachments={attachments} />
            {isMember && (
              <Button className="mt-5" onClick={() => setDraft(() => ({ original: body, body, attachments }))}>
                <Pencil /> Edit description
              </Button>
            )}
          </>
        )}
      </div>
    </ScrollBox>
  );
}

interface EditorProps {
  issue: Issue;
  draft: Edit;
  setDraft(change: (current: Edit | null) => Edit | null): void;
}

function Editor({ issue, draft, setDraft }: EditorProps): ReactNode {
  const { edit, error, pending } = useIssueEdit(issue);
  const uploads = useUploads(draft.attachments, (change) =>
    setDraft((now) => now && { ...now, attachments: change(now.attachments) }),
  );
  const busy = pending || uploads.pending > 0;
  async function save(): Promise<void> {
    if (await edit({ body: draft.body, attachments: draft.attachments.map(({ id }) => id) })) setDraft(() => null);
  }
  return (
    <Form {...uploads.target} className="flex flex-col gap-3" onSubmit={save}>
      <textarea
        ref={takeFocus}
        aria-label="Description"
        placeholder="Tell the agent what you would tell a colleague, in Markdown. Paste or drop files here."
        dir="auto"
        className="input field-sizing-content min-h-48 resize-none px-3 py-2 text-base"
        value={draft.body}
        onChange={({ target }) => setDraft(() => ({ ...draft, body: target.value }))}
        onKeyDown={(event) => isCommandEnter(event) && !busy && save()}
      />
      <UploadList uploads={uploads} />
      {issue.body !== draft.original && !pending && (
        <Callout tone="warn">
          Someone changed the description while you were editing. Saving replaces their text.
        </Callout>
      )}
      <Refusal error={error} />
      <div className="flex items-center gap-2">
        <AttachButton uploads={uploads} />
        <p className="flex-1 text-xs text-muted">
          {issue.runStatus === "running" && "The agent reads this at its next run. To tell it now, send a message."}
        </p>
        <Button onClick={() => setDraft(() => null)}>Cancel</Button>
        <Button type="submit" look="primary" disabled={busy}>
          Save
        </Button>
      </div>
    </Form>
  );
}
