import { common, createLowlight } from "lowlight";

/** A run of code of one kind, which is a class of highlight.js. */
export interface Piece {
  text: string;
  kind?: string;
}

const lowlight = createLowlight(common);

type Node = ReturnType<typeof lowlight.highlight>["children"][number];

/** Some grammars take quadratic time, and nobody reads more than this for its colours. */
const MOST_CHARACTERS = 20_000;

function flatten(node: Node, kind?: string): Piece[] {
  if (node.type === "text") return [{ text: node.value, kind }];
  if (node.type !== "element") return [];
  const [own] = node.properties.className as string[];
  return node.children.flatMap((child) => flatten(child, own));
}

/** `language` is a name or a file's extension, in any case. Joined, the pieces are always the code. */
export function highlight(code: string, language: string): Piece[] {
  if (code.length > MOST_CHARACTERS || !lowlight.registered(language)) return [{ text: code }];
  return lowlight.highlight(language, code).children.flatMap((node) => flatten(node));
}
