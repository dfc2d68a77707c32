import { type RefObject, useEffect, useState } from "react";

/** Whether an element is within `margin` pixels of the visible part of a scroller. */
export function useInView(element: Element | null, scroller: RefObject<Element | null>, margin: number): boolean {
  const [inView, setInView] = useState(false);
  useEffect(() => {
    if (!element) return undefined;
    const observer = new IntersectionObserver((changes) => setInView(changes.at(-1)?.isIntersecting === true), {
      root: scroller.current,
      rootMargin: `${margin}px`,
    });
    observer.observe(element);
    return () => observer.disconnect();
  }, [element, scroller, margin]);
  return inView;
}
