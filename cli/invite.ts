import type { Command } from "commander";
import { api } from "../convex/_generated/api";
import { isLoopback } from "../convex/domain/github";
import { parseChoice } from "../convex/domain/input";
import { signInPath } from "../convex/domain/names";
import { signIn } from "./account";
import { JSON_FLAG, type JsonOption, show, warn } from "./output";

export function define(command: Command): void {
  command
    .description("make a link that lets one person join the workspace, within a week")
    .option("--role <role>", "viewer, member or admin", "member")
    .option(...JSON_FLAG)
    .action(async (options: JsonOption & { role: string }) => {
      const { client, scope, publicUrl } = await signIn();
      const role = parseChoice("role", options.role, ["viewer", "member", "admin"]);
      const url = publicUrl + signInPath(await client.mutation(api.workspaces.invite, { ...scope, role }));
      if (isLoopback(new URL(url).hostname))
        warn("This link works only on this machine. For others, start Slipway with --listen and --public-url.");
      show(options, { url, role }, url);
    });
}
