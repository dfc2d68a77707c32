import { useCallback, useRef, useState } from "react";

const PREFIX = "slipway:draft:";

type SetDraft<Value> = (change: (current: Value) => Value) => void;

/** State that survives a reload. `name` must not change while the component is mounted. */
export function useDraft<Value>(name: string, empty: Value): [Value, SetDraft<Value>] {
  const key = PREFIX + name;
  const blank = JSON.stringify(empty);
  const [value, setValue] = useState<Value>(() => JSON.parse(localStorage.getItem(key) ?? blank));
  const latest = useRef(value);

  // Writes at once and not in an effect, since a form is often unmounted by the very request that empties it.
  const setDraft: SetDraft<Value> = useCallback(
    (change) => {
      latest.current = change(latest.current);
      setValue(latest.current);
      const json = JSON.stringify(latest.current);
      if (json === blank) localStorage.removeItem(key);
      else localStorage.setItem(key, json);
    },
    [key, blank],
  );
  return [value, setDraft];
}

/** So that the next person at this browser does not read them. */
export function forgetDrafts(): void {
  for (const key of Object.keys(localStorage)) if (key.startsWith(PREFIX)) localStorage.removeItem(key);
}
