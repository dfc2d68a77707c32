import { Component, type ReactNode, type RefObject } from "react";

interface KeepPlaceProps {
  scroller: RefObject<HTMLElement | null>;
  active: boolean;
  children: ReactNode;
}

type Places = { row: Element; top: number }[];

/**
 * Holds what the reader sees still while rows come and go above it. Browsers do not anchor at the very top, and Safari
 * not at all. Only a class can measure just before React changes the page.
 */
export class KeepPlace extends Component<KeepPlaceProps> {
  override getSnapshotBeforeUpdate(): Places {
    const scroller = this.props.scroller.current;
    if (!scroller || !this.props.active) return [];
    const rows = [...scroller.querySelectorAll("[data-row]")];
    const { top } = scroller.getBoundingClientRect();
    const first = rows.findIndex((row) => row.getBoundingClientRect().bottom > top);
    // The first may be replaced, when the start of a long message arrives.
    return rows.slice(first, first + 2).map((row) => ({ row, top: row.getBoundingClientRect().top }));
  }

  override componentDidUpdate(_props: KeepPlaceProps, _state: unknown, places: Places): void {
    const place = places.find(({ row }) => row.isConnected);
    const moved = place ? place.row.getBoundingClientRect().top - place.top : 0;
    if (Math.abs(moved) >= 1) this.props.scroller.current?.scrollBy(0, moved);
  }

  override render(): ReactNode {
    return this.props.children;
  }
}
