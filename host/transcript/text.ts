import type { Masker } from "./mask";

/** Convex refuses a lone surrogate, and NUL means nothing on a page. */
export function clean(text: string): string {
  return withoutNul(text).toWellFormed();
}

export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;
}

export type SafeStream = ReturnType<Masker["stream"]>;

/** Masks and cleans text that comes in chunks. NULs go first, or a secret printed as UTF-16 would be joined up unmasked. */
export function safeStream(masker: Masker): SafeStream {
  const stream = masker.stream();
  return { write: (chunk) => stream.write(withoutNul(chunk)).toWellFormed(), end: () => stream.end().toWellFormed() };
}

export function safeText(masker: Masker, text: string, length: number): string {
  return clip(masker.mask(withoutNul(text)).toWellFormed(), length);
}

function withoutNul(text: string): string {
  return text.replaceAll("\0", "");
}
