import type { ReactNode } from "react";
import { inOrder } from "./in-order";

const CAPS: Record<string, string> = { Escape: "Esc", ArrowDown: "↓", ArrowUp: "↑", ArrowLeft: "←", ArrowRight: "→" };

function capsOf(key: string): string[] {
  if (/^[A-Z]$/.test(key)) return ["Shift", key];
  return [CAPS[key] ?? (key.length === 1 ? key.toUpperCase() : key)];
}

/** Draws a command's `keys`. */
export function Shortcut({ keys }: { keys: string }): ReactNode {
  return (
    <span className="flex shrink-0 gap-1">
      {inOrder(keys.split(" ").flatMap(capsOf), (cap) => (
        <kbd className="min-w-5 rounded-sm border border-edge px-1 text-center font-sans text-[11px]/4.5 text-muted">
          {cap}
        </kbd>
      ))}
    </span>
  );
}
