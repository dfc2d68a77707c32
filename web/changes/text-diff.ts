import { applyPatch, formatPatch, structuredPatch } from "diff";

/** Two long texts with nothing in common take quadratic time to compare. */
const MOST_EDITS = 2000;

const ended = (text: string): string => `${text.trimEnd()}\n`;

function changes(before: string, after: string, context: number) {
  return structuredPatch("", "", ended(before), ended(after), "", "", { context, maxEditLength: MOST_EDITS });
}

/** Undefined when the texts differ too much for a diff to help. */
export function patchBetween(before: string, after: string): string | undefined {
  const patch = changes(before, after, 2);
  return patch && formatPatch(patch);
}

/** Both people's edits of one text, unless they changed the same or neighbouring lines. */
export function combine(original: string, mine: string, theirs: string): string | undefined {
  const patch = changes(original, theirs, 1);
  const both = patch && applyPatch(ended(mine), patch);
  return both ? both.trimEnd() : undefined;
}
