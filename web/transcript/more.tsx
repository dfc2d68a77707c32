import { type ReactNode, type RefObject, useEffect, useState } from "react";
import { Spinner } from "../ui/states";
import { useInView } from "../ui/use-in-view";

const AHEAD_PX = 1200;

interface MoreProps {
  scroller: RefObject<HTMLElement | null>;
  /** Does nothing while a page is on its way. */
  load(): void;
  children: ReactNode;
}

/** Asks for the next page before the reader reaches it. Give it a new key with each page. */
export function More({ scroller, load, children }: MoreProps): ReactNode {
  const [element, setElement] = useState<Element | null>(null);
  const near = useInView(element, scroller, AHEAD_PX);
  useEffect(() => {
    if (near) load();
  });
  return (
    <div ref={setElement} className="flex h-10 items-center justify-center gap-2 text-xs text-muted">
      <Spinner /> {children}
    </div>
  );
}
