import { type ReactNode, useState } from "react";
import { isEnter } from "./keys";

interface InlineTextProps {
  label: string;
  value: string;
  placeholder?: string;
  /** Resolves to false when the text is refused, which leaves it in the field. */
  onSave(text: string): Promise<boolean>;
}

/** One line that wraps, and is saved on Enter or on leaving it. Escape gives the edit up. */
export function InlineText({ label, value, placeholder, onSave }: InlineTextProps): ReactNode {
  const [edited, setEdited] = useState<string>();
  async function save(): Promise<void> {
    if (edited === undefined) return;
    if (edited === value || (await onSave(edited))) setEdited((now) => (now === edited ? undefined : now));
  }
  return (
    <textarea
      aria-label={label}
      dir="auto"
      rows={1}
      spellCheck={false}
      placeholder={placeholder}
      className="quiet-input block field-sizing-content h-auto resize-none py-1"
      value={edited ?? value}
      onChange={(event) => setEdited(event.target.value)}
      onBlur={save}
      onKeyDown={(event) => {
        if (event.key === "Escape") setEdited(undefined);
        if (!isEnter(event)) return;
        event.preventDefault();
        void save();
      }}
    />
  );
}
