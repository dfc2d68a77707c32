import { ArrowUp } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useId, useState } from "react";
import { api } from "../../convex/_generated/api";
import type { Attachment } from "../../convex/domain/transcript";
import { AttachButton, UploadList } from "../attachments/upload-controls";
import { useUploads } from "../attachments/use-uploads";
import { convex } from "../backend/client";
import type { Issue } from "../backend/types";
import { IconButton } from "../ui/button";
import { Form } from "../ui/form";
import { isEnter } from "../ui/keys";
import { Refusal, Spinner } from "../ui/states";
import { useDraft } from "../ui/use-draft";
import { useIssueEdit } from "./use-issue-edit";

type Command = Issue["commands"][number];

const MOST_COMMANDS = 8;

function commandsFor(text: string, commands: Command[]): Command[] {
  const typed = /^\/(\S*)$/.exec(text)?.[1]?.toLowerCase();
  if (typed === undefined) return [];
  return commands.filter(({ name }) => name.toLowerCase().includes(typed)).slice(0, MOST_COMMANDS);
}

export function Composer({ issue }: { issue: Issue }): ReactNode {
  const { target, run, error, pending } = useIssueEdit(issue);
  const [text, setText] = useDraft(`message:${issue._id}`, "");
  const [attachments, setAttachments] = useDraft<Attachment[]>(`message-files:${issue._id}`, []);
  const uploads = useUploads(attachments, setAttachments);
  const [highlight, setHighlight] = useState<number | null>(0);
  const listId = useId();
  const commands = highlight === null ? [] : commandsFor(text, issue.commands);
  const highlighted = commands[highlight ?? 0];
  const ready = !pending && uploads.pending === 0 && (text.trim() !== "" || attachments.length > 0);

  function type(next: string): void {
    setText(() => next);
    setHighlight(0);
  }

  /** The draft is cleared only once the backend has it, and keeps whatever was typed meanwhile. */
  async function send(): Promise<void> {
    const ids = attachments.map(({ id }) => id);
    await convex.mutation(api.conversation.send, { ...target, text, attachments: ids });
    setText((now) => (now.startsWith(text) ? now.slice(text.length) : now));
    setAttachments((now) => now.filter(({ id }) => !ids.includes(id)));
  }

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: commands.length - 1 }[event.key];
    if (highlighted && step !== undefined) setHighlight(((highlight ?? 0) + step) % commands.length);
    else if (highlighted && event.key === "Escape") setHighlight(null);
    else if (highlighted && (event.key === "Tab" || isEnter(event))) type(`/${highlighted.name} `);
    else if (!isEnter(event)) return;
    else if (ready) void run(send);
    event.preventDefault();
  }

  const running = issue.runStatus === "running";
  return (
    <div className="relative mx-auto flex w-full max-w-4xl shrink-0 flex-col gap-2 px-3 pb-3 sm:px-6 sm:pb-4">
      <Refusal error={error} />
      {highlighted && (
        <div
          id={listId}
          role="listbox"
          aria-label="Commands"
          className="absolute inset-x-3 bottom-full mb-1 rounded-lg border bg-raised p-1 shadow-float sm:inset-x-6"
        >
          {commands.map(({ name, description }) => (
            <div
              key={name}
              id={`${listId}-${name}`}
              role="option"
              tabIndex={-1}
              aria-selected={name === highlighted.name}
              className="flex h-7.5 cursor-default items-center gap-3 rounded-md px-2 hover:bg-wash aria-selected:bg-wash"
              onMouseDown={(event) => {
                event.preventDefault();
                type(`/${name} `);
              }}
            >
              <span className="shrink-0 font-mono text-xs font-medium">/{name}</span>
              <span className="truncate text-muted">{description}</span>
            </div>
          ))}
        </div>
      )}
      <Form
        {...uploads.target}
        className="flex flex-col gap-1 rounded-xl border border-edge bg-raised p-1.5 shadow-card focus-within:border-accent"
        onSubmit={() => run(send)}
      >
        <textarea
          aria-label="Message"
          aria-autocomplete="list"
          aria-controls={highlighted && listId}
          aria-activedescendant={highlighted && `${listId}-${highlighted.name}`}
          placeholder={running ? "Steer the agent while it works…" : "Send the agent a follow-up…"}
          dir="auto"
          rows={1}
          className="field-sizing-content max-h-[35vh] resize-none px-2 pt-1 text-base outline-none"
          value={text}
          onChange={(event) => type(event.target.value)}
          onKeyDown={onKeyDown}
        />
        <UploadList uploads={uploads} />
        <div className="flex items-center gap-2">
          <AttachButton uploads={uploads} />
          <span className="flex-1 text-right text-xs text-muted max-sm:invisible max-sm:truncate">
            Enter to send, Shift+Enter for a new line{issue.commands.length > 0 && ", / for commands"}
          </span>
          <IconButton type="submit" look="primary" label="Send" disabled={!ready}>
            {pending ? <Spinner /> : <ArrowUp />}
          </IconButton>
        </div>
      </Form>
    </div>
  );
}
