import { type KeyboardEvent as ReactKeyboardEvent, useEffect, useEffectEvent } from "react";

/** A single key, which does nothing while the person types or has a dialog or menu open. */
export function useHotkey(key: string, action: () => void): void {
  const act = useEffectEvent(action);
  useEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      if (event.key !== key || event.metaKey || event.ctrlKey || event.altKey) return;
      if ((event.target as Element).closest("input, textarea, [role=dialog], [role=menu]")) return;
      event.preventDefault();
      act();
    }
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, [key]);
}

/** Enter also confirms a word in an input method, which must send nothing. */
export function isEnter(event: ReactKeyboardEvent): boolean {
  return event.key === "Enter" && !event.shiftKey && !event.nativeEvent.isComposing;
}

export function isCommandEnter(event: ReactKeyboardEvent): boolean {
  return isEnter(event) && (event.metaKey || event.ctrlKey);
}

/** As a `ref`, for a field that appears because the person asked for it. */
export function takeFocus(element: HTMLElement | null): void {
  element?.focus();
}
