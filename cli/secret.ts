import type { Command } from "commander";
import { api } from "../convex/_generated/api";
import { signIn } from "./account";
import { readSecret } from "./input";
import { JSON_FLAG, type JsonOption, show } from "./output";

export function define(secret: Command): void {
  secret.description("give a project's runs secret environment variables");
  secret
    .command("set <project> <name>")
    .description("store a secret, read from standard input")
    .action(async (project: string, name: string) => {
      const { client, scope } = await signIn();
      await client.action(api.secrets.set, {
        ...scope,
        project,
        name,
        value: await readSecret(`the value of ${name}`),
      });
      console.log(`Stored ${name}.`);
    });
  secret
    .command("remove <project> <name>")
    .description("delete a secret")
    .action(async (project: string, name: string) => {
      const { client, scope } = await signIn();
      await client.mutation(api.secrets.remove, { ...scope, project, name });
      console.log(`Removed ${name}.`);
    });
  secret
    .command("list <project>")
    .description("list the names of a project's secrets")
    .option(...JSON_FLAG)
    .action(async (project: string, options: JsonOption) => {
      const { client, scope } = await signIn();
      const names = await client.query(api.secrets.names, { ...scope, project });
      show(options, names, names.join("\n"));
    });
}
