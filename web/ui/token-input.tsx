import { X } from "lucide-react";
import { type ReactNode, type Ref, useState } from "react";
import { isEnter } from "./keys";

interface TokenInputProps {
  label: string;
  placeholder: string;
  className?: string;
  ref?: Ref<HTMLInputElement>;
  /** Resolves to false when the word is refused, which leaves it in the field. */
  onAdd(word: string): Promise<boolean>;
}

/** Adds one word at a time, on Enter or on leaving the field. */
export function TokenInput({ label, placeholder, className = "quiet-input", ref, onAdd }: TokenInputProps): ReactNode {
  const [text, setText] = useState("");
  async function add(): Promise<void> {
    if (text.trim() && (await onAdd(text.trim()))) setText((now) => (now === text ? "" : now));
  }
  return (
    <input
      ref={ref}
      aria-label={label}
      placeholder={placeholder}
      className={className}
      value={text}
      onChange={(event) => setText(event.target.value)}
      onBlur={add}
      onKeyDown={(event) => {
        if (!isEnter(event)) return;
        event.preventDefault();
        void add();
      }}
    />
  );
}

export function RemoveButton({ name, onClick }: { name: string; onClick(): void }): ReactNode {
  return (
    <button
      type="button"
      aria-label={`Remove ${name}`}
      onClick={onClick}
      className="-mr-1 grid size-5 shrink-0 place-items-center rounded-full text-muted hover:bg-wash hover:text-ink"
    >
      <X className="size-3" />
    </button>
  );
}
