import { useSyncExternalStore } from "react";

export function onAttentionChange(listener: () => void): () => void {
  const listening = new AbortController();
  for (const type of ["visibilitychange", "focus", "blur"]) addEventListener(type, listener, listening);
  return () => listening.abort();
}

export const isVisible = (): boolean => document.visibilityState === "visible";

export function useVisible(): boolean {
  return useSyncExternalStore(onAttentionChange, isVisible);
}

/** A window behind another is still visible, as far as the browser knows. */
export function useFocused(): boolean {
  return useSyncExternalStore(onAttentionChange, () => isVisible() && document.hasFocus());
}
