import { z } from "zod";

const json = z.record(z.string(), z.unknown());

/** Splits the text into `chunks` updates, `delayMs` apart. */
const pacing = { chunks: z.int().positive().optional(), delayMs: z.number().optional() };

/** Asks permission first; when refused, says "denied" and skips the step. */
const ask = z.boolean().optional();

const planEntry = z.strictObject({ content: z.string(), status: z.enum(["pending", "in_progress", "completed"]) });

const step = z.union([
  z.strictObject({ say: z.string(), ...pacing }),
  z.strictObject({ think: z.string(), ...pacing }),
  z.strictObject({ plan: z.array(planEntry) }),
  z.strictObject({ write: z.string(), content: z.string(), ask }),
  // Claude's style, the default, repeats all output so far in `content`; Codex's sends only what is new, in `_meta`.
  z.strictObject({ run: z.string(), style: z.enum(["claude", "codex"]).optional(), ask }),
  z.strictObject({ commit: z.string(), ask }),
  // Calls a tool of the named server, or of the session's first, and says the result. It gives up after `timeoutMs`.
  z.strictObject({
    mcp: z.string(),
    arguments: json.optional(),
    server: z.string().optional(),
    timeoutMs: z.int().positive().optional(),
  }),
  z.strictObject({ tell: z.enum(["history", "blocks", "config", "tools"]) }),
  z.strictObject({ waitFor: z.enum(["steering", "cancel"]) }),
  z.strictObject({ waitForFile: z.string() }),
  z.strictObject({ fail: z.strictObject({ code: z.int(), message: z.string(), data: z.unknown().optional() }) }),
  z.strictObject({ update: json }),
  z.strictObject({
    stdout: z.string(),
    encoding: z.enum(["utf8", "base64"]).optional(),
    times: z.int().positive().optional(),
  }),
  z.strictObject({ exit: z.int() }),
  z.strictObject({ usage: z.strictObject({ inputTokens: z.int(), outputTokens: z.int(), costUsd: z.number() }) }),
]);

/** One thing the agent does. Paths are relative to the session's folder. */
export type Step = z.infer<typeof step>;

const playbook = z.array(z.strictObject({ match: z.string(), steps: z.array(step) }));

/**
 * For prompts with no script: the first rule whose regular expression matches, ignoring case, gives the steps. In a
 * `run` step, `$<name>` stands for that named group.
 */
export type Playbook = z.infer<typeof playbook>;

const BLOCK = /```agent-script[\s>]*([^`]*?)[\s>]*```/g;

/** Renders steps as a fenced block for an issue's body or a follow-up. */
export function script(...steps: Step[]): string {
  // With backticks escaped, a step can hold Markdown, or another script, without ending the block.
  return ["```agent-script", JSON.stringify(steps).replaceAll("`", "\\u0060"), "```"].join("\n");
}

export function parsePlaybook(text: string): Playbook {
  return playbook.parse(JSON.parse(text));
}

function stepsByRule(text: string, rules: Playbook): Step[] | undefined {
  for (const { match, steps } of rules) {
    const found = new RegExp(match, "is").exec(text);
    if (!found) continue;
    const filled = (run: string) => run.replace(/\$<(\w+)>/g, (whole, name) => found.groups?.[name] ?? whole);
    return steps.map((each) => ("run" in each ? { ...each, run: filled(each.run) } : each));
  }
  return undefined;
}

export function stepsFor(text: string, rules: Playbook): Step[] | undefined {
  const block = [...text.matchAll(BLOCK)].at(-1)?.[1];
  if (block === undefined) return stepsByRule(text, rules);
  return z
    .array(json)
    .parse(JSON.parse(block))
    .map((candidate) => {
      const parsed = step.safeParse(candidate);
      if (!parsed.success) throw new Error(`${JSON.stringify(candidate)} is not a step. See the Step type.`);
      return parsed.data;
    });
}

/** Echoes leave scripts out, so that a test cannot mistake an echo for the step having run. */
export function withoutScripts(text: string): string {
  return text.replace(BLOCK, "").trim();
}
