import { type RefObject, useLayoutEffect, useRef, useState } from "react";

const AT_END_PX = 24;
const GESTURES = ["wheel", "touchmove", "keydown", "pointerdown"];
const GESTURE_MS = 300;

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
    let gestureAt = -Infinity;

    const onGesture = (): void => {
      gestureAt = performance.now();
    };
    const onScroll = (): void => {
      const { scrollTop: top, scrollHeight: height, clientHeight } = outer;
      // The list corrects the offset whenever it measures entries, which is not the reader's doing.
      const readerWentUp = top < last.top && (height === last.height || performance.now() - gestureAt < GESTURE_MS);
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
    const listening = new AbortController();
    const options = { passive: true, signal: listening.signal };
    outer.addEventListener("scroll", onScroll, options);
    for (const gesture of GESTURES) outer.addEventListener(gesture, onGesture, options);
    return () => {
      observer.disconnect();
      listening.abort();
    };
  }, []);

  return { scroller, content, following, resume: () => scroller.current?.scrollTo(0, scroller.current.scrollHeight) };
}
