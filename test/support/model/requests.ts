import { z } from "zod";

const offersTools = z.looseObject({ tools: z.array(z.unknown()).optional() });

const requestBody = offersTools.extend({
  model: z.string(),
  input: z.array(offersTools).optional(),
  text: z.looseObject({ format: z.unknown().optional() }).optional(),
});

export type ModelRequest = {
  /** Claude Code speaks Anthropic's Messages API, and Codex OpenAI's Responses API. */
  agent: "claude" | "codex";
  path: string;
  headers: Record<string, string>;
  body: z.infer<typeof requestBody>;
  /** Every string in the body, unescaped: instructions, history, tool results and tool descriptions. */
  text: string;
};

export function parseRequest(path: string, headers: Record<string, string>, json: unknown): ModelRequest {
  const body = requestBody.parse(json);
  return {
    agent: path.endsWith("/responses") ? "codex" : "claude",
    path,
    headers,
    body,
    text: strings(body).join("\n"),
  };
}

/** A title, probe or verdict that an agent asks for beside the conversation: it offers no tools, or demands JSON. */
export function isSideRequest({ body }: ModelRequest): boolean {
  // Codex's newer models get their tools inside the input, even for a title.
  const hasTools = [body, ...(body.input ?? [])].some(({ tools }) => tools?.length);
  return !hasTools || body.text?.format !== undefined;
}

function strings(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(strings) : [];
}
