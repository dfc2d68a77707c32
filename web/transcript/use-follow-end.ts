import { type RefObject, useLayoutEffect, useRef, useState } from "react";

const AT_END_PX = 24;

interface FollowEnd {
  scroller: RefObject<HTMLElement | null>;
  content: RefObject<HTMLDivElement | null>;
  following: boolean;
  resume(): void;
}

/** Keeps a scroller at its end while its content grows, from when the reader is there until they scroll up. */
export function useFollowEnd(): FollowEnd {
  const scroller = useRef<HTMLElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const [following, setFollowing] = useState(true);

  useLayoutEffect(() => {
    const [outer, inner] = [scroller.current, content.current];
    if (!outer || !inner) return undefined;
    let follows = true;
    let last = { top: 0, height: 0 };

    const onScroll = (): void => {
      const { scrollTop: top, scrollHeight: height, clientHeight } = outer;
      // Content that shrinks pulls the offset up with it, which is not the reader's doing.
      const readerWentUp = top < last.top - Math.max(0, last.height - height);
      if (height - top - clientHeight < AT_END_PX) follows = true;
      else if (readerWentUp) follows = false;
      last = { top, height };
      setFollowing(follows);
    };
    const observer = new ResizeObserver(() => {
      // Scroll events come a frame late, and a reader who has just left must not be pulled back.
      onScroll();
      if (follows) outer.scrollTop = outer.scrollHeight;
      last = { top: outer.scrollTop, height: outer.scrollHeight };
    });

    observer.observe(outer);
    observer.observe(inner);
    outer.addEventListener("scroll", onScroll, { passive: true });
    return () => {
      observer.disconnect();
      outer.removeEventListener("scroll", onScroll);
    };
  }, []);

  return { scroller, content, following, resume: () => scroller.current?.scrollTo(0, scroller.current.scrollHeight) };
}
