/** Convex refuses a lone surrogate, and NUL means nothing on a page. */
export function clean(text: string): string {
  return text.replaceAll("\0", "").toWellFormed();
}

export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;
}
