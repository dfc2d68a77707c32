import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";
import type { Session } from "./session";

/** A tool may wait for a person's answer, far beyond the client's default of a minute. */
const CALL_TIMEOUT_MS = 60 * 60_000;

export function listTools(session: Session): Promise<string[]> {
  return withServer(session, undefined, async (client) => (await client.listTools()).tools.map(({ name }) => name));
}

/** Resolves to the result's text, and rejects with it when the tool reports an error. */
export function callTool(
  session: Session,
  step: { mcp: string; arguments?: Record<string, unknown>; server?: string; timeoutMs?: number },
  signal: AbortSignal,
): Promise<string> {
  return withServer(session, step.server, async (client) => {
    const { content, isError } = await client.request(
      { method: "tools/call", params: { name: step.mcp, arguments: step.arguments ?? {} } },
      CallToolResultSchema,
      { signal, timeout: step.timeoutMs ?? CALL_TIMEOUT_MS },
    );
    const text = content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
    if (isError) throw new Error(text);
    return text;
  });
}

async function withServer<T>(session: Session, name: string | undefined, use: (client: Client) => Promise<T>) {
  const server = session.mcpServers.find((candidate) => name === undefined || candidate.name === name);
  if (!server || !("command" in server)) {
    throw new Error(`The session has no stdio MCP server${name ? ` named ${name}` : ""}. Pass one in mcpServers.`);
  }
  const env = Object.fromEntries(server.env.map(({ name, value }) => [name, value]));
  const client = new Client({ name: "scripted-agent", version: "1.0.0" });
  await client.connect(new StdioClientTransport({ command: server.command, args: server.args, env, cwd: session.cwd }));
  try {
    return await use(client);
  } finally {
    await client.close();
  }
}
