import { Lexer, type Token } from "marked";

export interface Blocks {
  source: string;
  tokens: Token[];
}

/** More text can join a block to the one before it, across a blank line: a list's next item, say. */
const UNSETTLED_BLOCKS = 3;

/** When `text` only adds to what was read before, reads just its end. Earlier blocks keep their identity. */
export function readBlocks(text: string, before?: Blocks): Blocks {
  const source = text.replace(/\r\n?/g, "\n");
  if (source === before?.source) return before;
  const settled = before?.tokens.slice(0, -UNSETTLED_BLOCKS) ?? [];
  const head = settled.map(({ raw }) => raw).join("");
  // A link's definition applies to the whole text.
  const reusable = source.startsWith(head) && !/^ {0,3}\[.+\]:/m.test(source);
  const rest = new Lexer({ gfm: true, breaks: true }).lex(reusable ? source.slice(head.length) : source);
  return { source, tokens: reusable ? [...settled, ...rest] : rest };
}
