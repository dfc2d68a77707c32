import type { ReactNode } from "react";
import { classes } from "./classes";

function hueOf(name: string): number {
  return [...name].reduce((hue, letter) => (hue * 31 + (letter.codePointAt(0) ?? 0)) % 360, 0);
}

/** Decoration: the name is always written or labelled beside it. */
export function Avatar({ name, large }: { name: string; large?: boolean }): ReactNode {
  return (
    <span
      aria-hidden
      data-initial={[...name][0]?.toUpperCase()}
      style={{ background: `oklch(0.5 0.1 ${hueOf(name)})` }}
      className={classes(
        "grid shrink-0 place-items-center rounded-full leading-none font-semibold text-[#fff] before:content-[attr(data-initial)]",
        large ? "size-6 text-[11px]" : "size-4 text-[9px]",
      )}
    />
  );
}

export function LabelDot({ name }: { name: string }): ReactNode {
  return <span className="size-1.5 shrink-0 rounded-full" style={{ background: `oklch(0.68 0.14 ${hueOf(name)})` }} />;
}

export function Label({ name, children }: { name: string; children?: ReactNode }): ReactNode {
  return (
    <span className="chip">
      <LabelDot name={name} />
      <bdi className="truncate">{name}</bdi>
      {children}
    </span>
  );
}
