import { existsSync } from "node:fs";
import { isWithin, realPath } from "./paths";

/** What a sandboxed program can reach. The deepest rule that covers a path decides, and no rule means no access. */
export interface Walls {
  read: string[];
  write: string[];
  /** Closed even when they lie inside something readable. */
  hide: string[];
}

export interface Rule {
  path: string;
  access: keyof Walls;
}

/** Outermost first, without the rules that change nothing. A link gets a rule at both of its ends. */
export function rulesOf(walls: Walls): Rule[] {
  const all = (["hide", "read", "write"] as const).flatMap((access) =>
    walls[access]
      .filter((path) => existsSync(path))
      .flatMap((path) => [path, realPath(path)].map((end) => ({ path: end, access }))),
  );
  const rules: Rule[] = [];
  for (const rule of all.sort((a, b) => a.path.length - b.path.length)) {
    if (rules.findLast(({ path }) => isWithin(rule.path, path))?.access !== rule.access) rules.push(rule);
  }
  return rules;
}
