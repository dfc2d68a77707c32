import { type ComponentType, type ReactNode, useEffect, useState } from "react";

type OnDemand<Props> = ComponentType<Props> & { preload(): void };

/** A component whose code is fetched when it is first needed. `React.lazy` would hold it back for 300 ms. */
export function onDemand<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
  fallback: ReactNode = null,
): OnDemand<Props> {
  let Loaded: ComponentType<Props> | undefined;
  async function fetchCode(): Promise<void> {
    Loaded ??= await load();
  }

  function Deferred(props: Props): ReactNode {
    const [state, setState] = useState(Loaded ? "loaded" : "loading");
    useEffect(() => {
      fetchCode().then(
        () => setState("loaded"),
        () => setState("failed"),
      );
    }, []);
    if (state === "failed") throw new Error("Part of the app did not load. Slipway may have been updated, so reload.");
    return Loaded ? <Loaded {...props} /> : fallback;
  }

  // A failure to load early is met again, and shown, when the component is rendered.
  return Object.assign(Deferred, { preload: () => void fetchCode().catch(() => {}) });
}
