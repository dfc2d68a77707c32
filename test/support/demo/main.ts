import { writeFileSync } from "node:fs";
import { join } from "node:path";
import open from "open";
import { api } from "../../../convex/_generated/api";
import { startWorld } from "../world";
import { runTests } from "./ci";
import { FILES, ISSUES, PLAYBOOK } from "./sample";

// The real product, with a scripted agent and a stand-in for GitHub, in a folder that is deleted on the way out.

const stopped = new Promise((resolve) => {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, resolve);
});

const world = await startWorld({ files: FILES, ci: runTests });
const playbook = join(world.dir, "agent", "playbook.json");
writeFileSync(playbook, JSON.stringify(PLAYBOOK));
await world.cli("agent", "add", "scripted", "--", process.execPath, world.agent, "--playbook", playbook);
for (const issue of ISSUES)
  await world.client.mutation(api.issues.create, { ...world.scope, project: "ENG", ...issue });
const [host] = await world.client.query(api.hosts.list, world.scope);

console.log(`
  Slipway's demo. The product is real, but the agent is scripted and GitHub is a stand-in:
  no model or account is used, and nothing is kept when you press Ctrl+C.

  Open ${world.signInUrl}

  1. Open ENG-2 and watch the agent work.${host?.profile?.confinement === "asking" ? " With no sandbox on this machine, it asks before it runs the tests." : ""}
  2. See CI test its pull request, and send it a message.
  3. Follow the link to the pull request, press Merge, and watch the card move to Done.
  4. Drag ENG-1 to Todo, or write an issue of your own.
`);
if (!process.argv.includes("--no-open")) await open(world.signInUrl).catch(() => {});

await stopped;
await world.close();
