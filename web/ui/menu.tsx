import { lazy, type ReactNode, Suspense, useRef, useState } from "react";
import type { MenuItem } from "./menu-popup";

const loadPopup = () => import("./menu-popup");
const MenuPopup = lazy(async () => ({ default: (await loadPopup()).MenuPopup }));

interface MenuProps {
  label: string;
  /** Groups of items, with a line between them. Called only while the menu is open. */
  groups(): MenuItem[][];
  align?: "start" | "end";
  /** The button's classes, and what it shows. */
  className: string;
  children: ReactNode;
}

/** A plain button until it is used: every card has one, and the popup's code is a sixth of the board's. */
export function Menu({ label, groups, align = "start", className, children }: MenuProps): ReactNode {
  const button = useRef<HTMLButtonElement>(null);
  const [open, setOpen] = useState(false);
  return (
    <>
      <button
        ref={button}
        type="button"
        aria-label={label}
        aria-haspopup="menu"
        aria-expanded={open}
        className={className}
        onPointerEnter={loadPopup}
        onFocus={loadPopup}
        onClick={() => setOpen(!open)}
      >
        {children}
      </button>
      {open && (
        <Suspense>
          <MenuPopup label={label} anchor={button} align={align} groups={groups()} onClose={() => setOpen(false)} />
        </Suspense>
      )}
    </>
  );
}
