import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createMachine } from "../support/machine";
import { needsOwnServer, ownWorld } from "../support/worlds";
import { readZip } from "../support/zip";

const dataIn = async (file) => ({ ...(await readZip(file)), "manifest.json": undefined });

test("a running server's export restores it, and moves it to another machine with its secrets", async (context) => {
  needsOwnServer(context);
  const world = await ownWorld({ host: "trusted" });
  const { machine } = world;
  const [zip, again, broken] = ["first.zip", "again.zip", "broken.zip"].map((name) => join(world.dir, name));
  const refusal = async (on, ...args) => (await on.attempt(...args)).stderr;
  await machine.pipe("a-project-secret", "secret", "set", "ENG", "TOKEN");
  writeFileSync(join(machine.home, "notes.txt"), "attached");
  await world.cli("issue", "create", "--project", "ENG", "--title", "Exported", "--attach", "notes.txt");

  const { keys, files } = await world.json("export", zip);
  expect(files).toBe(1);
  expect(JSON.stringify(await readZip(zip))).not.toContain(JSON.parse(readFileSync(keys, "utf8")).env.ENCRYPTION_KEY);
  expect(await refusal(machine, "export", zip)).toContain("add --force");
  expect(await refusal(machine, "export", "-")).toContain("cannot go to standard output");
  expect(await refusal(machine, "import", world.dir)).toContain("is a folder");
  expect(await refusal(machine, "import", zip, "--replace")).toContain("is in use by `slipway start`");
  await world.cli("issue", "create", "--project", "ENG", "--title", "Later");
  await world.stopServer();

  const other = createMachine(join(world.dir, "other"));
  onTestFinished(other.stopAll);
  const keyless = await other.attempt("import", zip);
  expect([keyless.exitCode, keyless.stderr]).toEqual([0, expect.stringContaining("--replace --keys")]);
  await other.cli("export", again);
  expect(await dataIn(again)).toEqual(await dataIn(zip));
  await (await other.daemon("start", "--json", "--port", "0", "--no-host")).stop();
  const otherKeys = join(other.env.SLIPWAY_HOME, "server", "keys.json");
  expect(await refusal(machine, "import", zip, "--replace", "--keys", otherKeys)).toContain("is not from the server");
  expect(await other.json("import", zip, "--replace", "--keys", keys)).toMatchObject({ keysFit: true });
  expect(readFileSync(otherKeys, "utf8")).toBe(readFileSync(keys, "utf8"));

  writeFileSync(broken, readFileSync(zip).subarray(0, 2000));
  expect(await refusal(machine, "import", broken, "--replace")).toContain("Nothing has changed");
  expect(await refusal(machine, "import", zip)).toContain("Add --replace");
  expect(readdirSync(machine.env.SLIPWAY_HOME)).not.toContain("backups");
  const { backup, keysFit } = await world.json("import", zip, "--replace");
  expect([keysFit, readdirSync(backup)]).toEqual([true, expect.arrayContaining(["data", "keys.json"])]);
  await world.startServer();
  await expect(world.view("ENG-2")).rejects.toThrow("does not exist");
  const issue = await world.startIssue([{ run: 'test "$TOKEN" = a-project-secret && echo opened || echo sealed' }]);
  await world.settled(issue);
  expect(await world.said(issue)).toMatch(/^opened$/m);
});
