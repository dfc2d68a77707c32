import { text } from "node:stream/consumers";
import { InvalidArgumentError } from "commander";

/** For an option that may be given several times. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function wholeNumber(least: number, most: number): (value: string) => number {
  return (value) => {
    if (/^\d+$/.test(value.trim()) && Number(value) >= least && Number(value) <= most) return Number(value);
    throw new InvalidArgumentError(`Use a whole number from ${least} to ${most}.`);
  };
}

/** `-` stands for standard input. */
export async function textOrStdin(value: string): Promise<string> {
  return value === "-" ? text(process.stdin) : value;
}

/** From standard input, or from a hidden prompt on a terminal. Never from an argument, which `ps` would show. */
export async function readSecret(what: string): Promise<string> {
  const value = process.stdin.isTTY
    ? await (await import("@clack/prompts")).password({ message: `Paste ${what}` })
    : await text(process.stdin);
  if (typeof value !== "string" || !value.trim()) throw new Error(`Nothing was given. Pipe in ${what}.`);
  return value.trim();
}

/** The origin of an address as people paste it: a page's URL, or a bare host and port. */
export function parseOrigin(input: string): string {
  const typed = input.trim();
  const local = /^(localhost|\[|[\d.]+(:|\/|$))/i.test(typed);
  const address = /^[a-z]+:\/\//i.test(typed) ? typed : `${local ? "http" : "https"}://${typed}`;
  if (!/^https?:/i.test(address) || !URL.canParse(address)) {
    throw new Error(`"${input}" is not a URL. Use one like https://slipway.example.com.`);
  }
  return new URL(address).origin;
}
