// Each browser also names those that it descends from, so the first match counts.
const BROWSERS = {
  Edge: /Edg\w*\//,
  Opera: /OPR\//,
  Firefox: /Firefox|FxiOS/,
  Chrome: /Chrome|CriOS/,
  Safari: /Safari/,
};
const SYSTEMS = {
  iPhone: /iPhone/,
  iPad: /iPad/,
  Android: /Android/,
  Windows: /Windows/,
  macOS: /Mac/,
  Linux: /Linux|CrOS/,
};

function firstOf(patterns: Record<string, RegExp>): string | undefined {
  return Object.entries(patterns).find(([, pattern]) => pattern.test(navigator.userAgent))?.[0];
}

/** Such as "Firefox on macOS". */
export function deviceName(): string {
  return [firstOf(BROWSERS) ?? "Browser", firstOf(SYSTEMS)].filter(Boolean).join(" on ");
}
