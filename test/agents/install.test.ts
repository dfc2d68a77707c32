import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { claude } from "../../host/agents/claude";
import { ownWorld } from "../support/worlds";
import { CACHE, installAdapters, startRig } from "./rig";

installAdapters();

test("an adapter is installed on first need, with progress on the board, and only once", async (context) => {
  const installed = join(CACHE, `host/adapters/claude-${claude.adapter.version}/node_modules`);
  const rig = await startRig("claude", context, {
    // The stand-in links to files that the sandbox would hide.
    host: "trusted",
    login({ home, env }, model) {
      rmSync(join(env.SLIPWAY_HOME, "host/adapters"));
      mkdirSync(join(home, "bin"));
      const npm = `#!/bin/sh
echo "npm http fetch GET 200 /one.tgz" >&2
until [ -e "$HOME/go" ]; do sleep 0.1; done
rm "$HOME/go"; ln -s "${installed}" node_modules`;
      writeFileSync(join(home, "bin/npm"), npm, { mode: 0o755 });
      return { ...model.claudeEnv, PATH: join(home, "bin") + delimiter + env.PATH };
    },
  });
  const issue = await rig.start();
  await rig.waitForText(issue, "Packages fetched: 1");
  expect(await rig.tools(issue)).toContainEqual(
    expect.objectContaining({ title: "Install Claude Code on this host", status: "running" }),
  );
  writeFileSync(join(rig.machine.home, "go"), "");
  expect(await rig.settled(issue)).toMatchObject({ runStatus: "completed" });

  const next = await rig.start();
  await rig.waitForText(next, "Done.");
  expect(await rig.said(next)).not.toContain("Packages fetched");
});

// The host runs on the tests' own Node, so this needs one that is too old for Codex.
test.runIf(process.version.startsWith("v20."))(
  "with no Node new enough for Codex, the card says what to install",
  async () => {
    const world = await ownWorld({ env: { OPENAI_API_KEY: "a-mock-key", PATH: "/nowhere" } });
    expect(await world.view(await world.startIssue([], { agent: "codex" }))).toMatchObject({
      status: "todo",
      reason: expect.stringMatching(/Codex needs Node 22\.15 or later.*Install a newer one/),
    });
  },
);
