import type { Command } from "commander";
import { api } from "../convex/_generated/api";
import { WEBHOOK_PATH } from "../convex/domain/github";
import { signIn } from "./account";
import { readSecret } from "./input";
import { JSON_FLAG, type JsonOption, show } from "./output";

export function define(github: Command): void {
  github
    .description("connect the workspace to GitHub")
    .command("connect")
    .description(
      "give Slipway a token that can open pull requests, for example: gh auth token | slipway github connect --token-stdin",
    )
    .option("--token-stdin", "read the token from standard input")
    .option("--api-url <url>", "for GitHub Enterprise")
    .option(...JSON_FLAG)
    .action(async ({ apiUrl, ...options }: JsonOption & { apiUrl?: string }) => {
      const { client, scope, publicUrl } = await signIn();
      const login = await client.action(api.github.connection.connect, {
        ...scope,
        apiUrl,
        token: await readSecret("a GitHub token"),
      });
      show(options, { login, webhookUrl: publicUrl + WEBHOOK_PATH }, `Connected to GitHub as ${login}.`);
    });
}
