import { type ReactNode, useRef, useState } from "react";
import type { MenuItem } from "./menu-popup";
import { onDemand } from "./on-demand";

const MenuPopup = onDemand(async () => (await import("./menu-popup")).MenuPopup);

interface MenuProps {
  label: string;
  /** Groups of items, with a line between them. Called only while the menu is open. */
  groups(): MenuItem[][];
  align?: "start" | "end";
  /** The button's classes, and what it shows. */
  className: string;
  children: ReactNode;
}

/** A plain button until it is used: every card has one, and the popup's code is large. */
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
        onPointerEnter={MenuPopup.preload}
        onFocus={MenuPopup.preload}
        onClick={() => setOpen(!open)}
      >
        {children}
      </button>
      {open && (
        <MenuPopup label={label} anchor={button} align={align} groups={groups()} onClose={() => setOpen(false)} />
      )}
    </>
  );
}
