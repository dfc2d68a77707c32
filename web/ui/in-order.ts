import { createElement, Fragment, type ReactNode } from "react";

/** Renders a list whose items have no identity but their place. */
export function inOrder<Item>(items: Item[], render: (item: Item) => ReactNode): ReactNode {
  return items.map((item, key) => createElement(Fragment, { key }, render(item)));
}
