import type { Command } from "commander";
import { api } from "../convex/_generated/api";
import { newSecret } from "../convex/domain/credential";
import { authenticate, signIn } from "./account";
import { readSecret } from "./input";
import { JSON_FLAG, type JsonOption, show } from "./output";

export function define(command: Command): void {
  command.description("let scripts and workflows act as you, through SLIPWAY_URL and SLIPWAY_API_KEY");
  command
    .command("create")
    .description("print a new key, which is not shown again")
    .option(...JSON_FLAG)
    .action(async (options: JsonOption) => {
      const [{ client }, key] = [await signIn(), newSecret()];
      await client.mutation(api.auth.redeemLink, { code: await client.mutation(api.auth.deviceCode, {}), secret: key });
      show(options, { key }, key);
    });
  command
    .command("revoke")
    .description("revoke a key, read from standard input")
    .action(async () => {
      const { client } = await authenticate((await signIn()).url, await readSecret("the key"));
      await client.mutation(api.auth.signOut, {});
      console.log("Revoked.");
    });
}
