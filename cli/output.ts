import { stripVTControlCharacters, styleText } from "node:util";

export interface JsonOption {
  json?: boolean;
}

export const JSON_FLAG = ["--json", "print JSON"] as const;

/** What people and agents wrote must not drive the terminal. Of a line that was redrawn, the last state is kept. */
export function printable(text: string): string {
  const lines = stripVTControlCharacters(text).split(/\r*\n/);
  return lines
    .map((line) =>
      line
        .replace(/\r+$/, "")
        .split("\r")
        .at(-1)
        ?.replace(/[^\P{Cc}\t]/gu, ""),
    )
    .join("\n");
}

export function paint(style: Parameters<typeof styleText>[0], text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;
}

export function show({ json }: JsonOption, data: unknown, text: string): void {
  const output = json ? JSON.stringify(data) : printable(text);
  if (output) console.log(output);
}

export function warn(text: string): void {
  console.error(printable(text));
}

/** Pads every column but the last. */
export function table(rows: string[][]): string {
  const widths = rows.reduce<number[]>(
    (most, row) => row.map((cell, column) => Math.max(cell.length, most[column] ?? 0)),
    [],
  );
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}
