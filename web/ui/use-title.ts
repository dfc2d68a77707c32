import { useEffect } from "react";

const parts = { title: "Slipway", count: "" };

function usePart(part: keyof typeof parts, text: string, otherwise: string): void {
  useEffect(() => {
    function show(value: string): void {
      parts[part] = value;
      document.title = parts.count + parts.title;
    }
    show(text);
    return () => show(otherwise);
  }, [part, text, otherwise]);
}

export function useTitle(title: string): void {
  usePart("title", `${title} · Slipway`, "Slipway");
}

/** Goes before every page's title. */
export function useTitleCount(count: string | undefined): void {
  usePart("count", count ? `(${count}) ` : "", "");
}
