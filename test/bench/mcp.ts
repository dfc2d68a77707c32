import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { now } from "./clock";
import type { Bench, Rig } from "./rig";

export type Mcp = Awaited<ReturnType<typeof connectMcp>>;

/** The MCP SDK's client over HTTP, which keeps the time of every call. */
export async function connectMcp({ defer }: Bench, rig: Rig) {
  const headers = { Authorization: `Bearer ${(await rig.json("api-key", "create")).key}` };
  const client = new Client({ name: "benchmark", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", rig.url), { requestInit: { headers } }));
  defer(() => client.close());
  const times = new Map<string, number[]>((await client.listTools()).tools.map(({ name }) => [name, []]));
  return {
    times,
    async call(name: string, args: Record<string, unknown> = {}) {
      const start = now();
      const { isError, content } = await client.callTool({ name, arguments: args });
      times.get(name).push(now() - start);
      if (isError) throw new Error(`${name} failed: ${content[0].text}`);
      return JSON.parse(content[0].text);
    },
  };
}
