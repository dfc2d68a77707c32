import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { enrolHost } from "../support/fleet";
import { REPOSITORY } from "../support/world";
import { AGENTS, CACHE, installAdapters, startRig } from "./rig";

installAdapters();

test.concurrent.for(AGENTS)(
  "%s carries on with its conversation and its edit on another host, when the first is killed and wiped",
  { timeout: 240_000 },
  async (agent, context) => {
    const rig = await startRig(agent, context);
    const { name: own } = (await rig.json("host", "list"))[0];
    await rig.cli("host", "drain", own);
    const { HOME, SLIPWAY_HOME, USER, ...login } = rig.machine.env;
    const [a, b] = [await enrolHost(rig, "a", [], login), await enrolHost(rig, "b", [], login)];
    for (const { machine, folders, close } of [a, b]) {
      symlinkSync(join(CACHE, "host/adapters"), join(folders.root, "adapters"));
      rig.model.writeCodexConfig(machine.home);
      context.onTestFinished(close);
    }

    await a.start();
    rig.model.enqueue({ shell: "echo 'the word is quince'" }, { write: "notes.txt", content: "an uncommitted edit\n" });
    const stalled = rig.model.hold({ text: "Nobody hears this." });
    const issue = await rig.start("Keep notes about fruit.");
    await stalled.requested;
    const editedAt = Date.now();
    await rig.waitFor(issue, ({ checkpoint }) => checkpoint && checkpoint.at > editedAt);

    await b.start();
    const heardBefore = rig.model.requests.length;
    rig.model.enqueue({ shell: "git add -A && git commit -m 'Keep notes'" });
    await a.daemon.stop("SIGKILL");
    rmSync(a.machine.env.SLIPWAY_HOME, { recursive: true, maxRetries: 5 });
    await rig.waitForText(issue, "Restored the work");

    const { branch = "", runs } = await rig.waitForStatus(issue, "ready-for-review");
    expect(runs).toMatchObject([{ state: "completed", host: { name: "b" } }]);
    // Only the session holds a tool's output: no message or recap does.
    expect(rig.model.requests[heardBefore].text).toContain("the word is quince");
    expect(await rig.said(issue)).not.toContain("fresh one");
    expect(rig.github.readFile(REPOSITORY, branch, "notes.txt")).toBe("an uncommitted edit\n");

    // The session now lies under another checkout's name, and must come back with its later turns too.
    await b.daemon.stop();
    await rig.cli("host", "undrain", own);
    await rig.tell(issue, "What did you commit?");
    await rig.waitFor(issue, ({ runs }) => runs.length === 2 && runs[0].state === "completed");
    expect(rig.model.requests.at(-1)?.text).toMatch(/the word is quince[\s\S]*Keep notes'[\s\S]*What did you commit/);
  },
);
