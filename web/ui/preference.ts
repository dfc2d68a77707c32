import { useSyncExternalStore } from "react";

interface Preference<Value> {
  read(): Value;
  use(): Value;
  set(value: Value): void;
}

function watchStorage(onChange: () => void): () => void {
  addEventListener("storage", onChange);
  return () => removeEventListener("storage", onChange);
}

/** A choice that this browser keeps, and that all its tabs follow. The first value is the default. */
export function preference<const Value extends string>(name: string, values: [Value, ...Value[]]): Preference<Value> {
  const key = `slipway:${name}`;
  const read = (): Value => values.find((value) => value === localStorage.getItem(key)) ?? values[0];
  return {
    read,
    use: function usePreference() {
      return useSyncExternalStore(watchStorage, read);
    },
    set(value) {
      localStorage.setItem(key, value);
      // The browser tells other tabs, but not the one that wrote.
      dispatchEvent(new StorageEvent("storage", { key }));
    },
  };
}
