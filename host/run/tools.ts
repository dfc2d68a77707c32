import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { McpServer as ServerDescription } from "@agentclientprotocol/sdk/unstable";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";
import { LIMITS } from "../../convex/domain/limits";
import type { Checkout } from "../git/checkout";
import type { Run } from "./context";
import { TOOL_SERVER } from "./permissions";
import { NO_ANSWER_YET } from "./prompts";
import type { Questions } from "./questions";

/** Every ACP agent can start a program and talk MCP on its pipes. This one joins those to the run's socket. */
const BRIDGE = `const socket = require("node:net").connect(process.argv[1]);
process.stdin.pipe(socket).on("close", () => process.exit()).pipe(process.stdout);`;

const SUGGESTIONS = 10;
/** GitHub refuses a body past 65,536 characters. */
const BODY_CHARACTERS = 60_000;

const reply = (text: string) => ({ content: [{ type: "text" as const, text }] });

/** The MCP tools of one run, on a socket that only that run can reach. */
export class RunTools {
  /** Outside SLIPWAY_HOME, because a socket's path must be short. */
  readonly folder = mkdtempSync(join(realpathSync(tmpdir()), "slipway-"));
  private readonly path = join(this.folder, "tools");
  readonly description: ServerDescription = {
    name: TOOL_SERVER,
    command: process.execPath,
    args: ["-e", BRIDGE, this.path],
    env: [],
  };
  private readonly sockets = new Set<Socket>();
  private readonly listener = createServer((socket) => this.serve(socket));
  private suggestions = 0;

  constructor(
    private readonly run: Run,
    private readonly checkout: Checkout,
    private readonly questions: Questions,
  ) {}

  async listen(): Promise<void> {
    this.listener.maxConnections = 16;
    await once(this.listener.listen(this.path), "listening");
  }

  close(): void {
    this.listener.close();
    for (const socket of this.sockets) socket.destroy();
    rmSync(this.folder, { recursive: true, force: true });
  }

  private serve(socket: Socket): void {
    this.sockets.add(socket);
    const server = this.server();
    socket.on("error", () => socket.destroy());
    socket.on("close", () => {
      this.sockets.delete(socket);
      // This aborts the calls that are still waiting.
      void server.close();
    });
    void server.connect(new StdioServerTransport(socket, socket));
  }

  private server(): McpServer {
    const { run, checkout, questions } = this;
    const server = new McpServer({ name: TOOL_SERVER, version: "1" });
    const titled = {
      title: z
        .string()
        .regex(/[\p{L}\p{N}]/u)
        .max(LIMITS.titleLength),
      body: z.string().max(BODY_CHARACTERS),
    };
    const safe = ({ title, body }: { title: string; body: string }) => ({
      title: run.transcript.safe(title.replace(/\s+/g, " ").trim(), LIMITS.titleLength - 1),
      body: run.transcript.safe(body, BODY_CHARACTERS),
    });

    server.registerTool(
      "ask_person",
      {
        description: "Ask the team a question that you cannot settle yourself. Give options when there are clear ones.",
        inputSchema: {
          question: z.string().min(1).max(8000),
          options: z.array(z.string().min(1).max(200)).max(10).optional(),
        },
      },
      async ({ question, options = [] }, { signal }) =>
        reply((await questions.ask(question, options, signal)) ?? NO_ANSWER_YET),
    );
    server.registerTool(
      "describe_pull_request",
      {
        description: "Give the title and the Markdown body of the pull request for your commits.",
        inputSchema: titled,
      },
      async (words) => {
        checkout.remember({ pullRequest: safe(words) });
        return reply("Noted. Slipway opens the pull request when your turn ends.");
      },
    );
    server.registerTool(
      "suggest_issue",
      {
        description: "File a draft issue for a problem that you noticed and that is outside this issue.",
        inputSchema: titled,
      },
      async (words) => {
        if (++this.suggestions > SUGGESTIONS)
          throw new Error(`A run may suggest ${SUGGESTIONS} issues. Mention the rest in your reply.`);
        run.report({ type: "suggested", ...safe(words) });
        return reply("Filed as a draft.");
      },
    );
    return server;
  }
}
