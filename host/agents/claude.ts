import { homedir } from "node:os";
import { join } from "node:path";
import { realPath } from "../sandbox/paths";
import { readLogin } from "./login";
import type { Profile } from "./profile";

/** The variables that choose Claude Code's account, provider and models. */
const VARIABLE =
  /^(ANTHROPIC_\w+|CLAUDE_CODE_(OAUTH_TOKEN|USE_\w+|SKIP_\w+_AUTH|MAX_\w+|DISABLE_\w+)|DISABLE_TELEMETRY)$/;
const SIGNS_IN = /^(ANTHROPIC_(API_KEY|AUTH_TOKEN)|CLAUDE_CODE_(OAUTH_TOKEN|USE_(BEDROCK|VERTEX|FOUNDRY)))$/;

export const claude: Profile = {
  adapter: { package: "@agentclientprotocol/claude-agent-acp", version: "0.117.1", node: [20, 19] },
  sessionFolders: ["projects", "tasks", "todos"],
  loginAdvice: "Run `slipway agent login claude` on the host, or sign in to Claude Code there.",
  tokenHint: "the token that `claude setup-token` prints, or an Anthropic API key",

  findLogin(token) {
    const folder = process.env.CLAUDE_CONFIG_DIR ?? join(homedir(), ".claude");
    const settings = readLogin(realPath(join(folder, "settings.json")));
    const variables = Object.entries({ ...process.env, ...Object(settings?.env) });
    const chosen = variables.flatMap(([name, value]) =>
      VARIABLE.test(name) && value ? [[name, String(value)] as const] : [],
    );
    if (token) {
      const name = token.startsWith("sk-ant-oat") ? "CLAUDE_CODE_OAUTH_TOKEN" : "ANTHROPIC_API_KEY";
      return { env: { ...Object.fromEntries(chosen.filter(([other]) => !SIGNS_IN.test(other))), [name]: token } };
    }
    const env = Object.fromEntries(chosen);
    if (chosen.some(([name]) => SIGNS_IN.test(name))) return { env };

    const path = join(folder, ".credentials.json");
    if (readLogin(realPath(path))?.claudeAiOauth) {
      const tokens = ["accessToken", "refreshToken", "expiresAt"];
      return {
        env,
        file: { path, name: ".credentials.json", keys: ["claudeAiOauth"], section: "claudeAiOauth", tokens },
      };
    }
    const consoleKey = readLogin(
      realPath(join(process.env.CLAUDE_CONFIG_DIR ?? homedir(), ".claude.json")),
    )?.primaryApiKey;
    return typeof consoleKey === "string" ? { env: { ...env, ANTHROPIC_API_KEY: consoleKey } } : undefined;
  },

  launch({ confinement, folder }) {
    // With no sandbox, the repository's settings could run hooks, and even a harmless-looking command is put to a person.
    const guarded = { settingSources: [], strictMcpConfig: true, settings: { permissions: { ask: ["Bash"] } } };
    const open = { settings: { enableAllProjectMcpServers: true } };
    return {
      env: {
        CLAUDE_CONFIG_DIR: folder,
        CLAUDE_CODE_ENABLE_TODO_TOOLS: "1",
        DISABLE_AUTOUPDATER: "1",
        // Connectors act with the owner's other accounts.
        ENABLE_CLAUDEAI_MCP_SERVERS: "false",
      },
      mode: "default",
      sessionMeta: { claudeCode: { options: confinement === "asking" ? guarded : open } },
    };
  },
};
