import { existsSync, readdirSync, statSync } from "node:fs";
import path from "node:path";
import Database from "libsql";
import { describe, expect, test } from "vitest";
import { bundle, connect, eventually, folder, start, watch } from "./harness";

describe("starting", () => {
  test("the data folder is created for its owner alone", async () => {
    const { dataDir } = await start({ dataDir: path.join(folder(), "new/data") });
    expect(statSync(dataDir).mode & 0o777).toBe(0o700);
  });

  test("a busy port is refused before anything is opened", async () => {
    const dataDir = path.join(folder(), "data");
    await expect(start({ dataDir, port: (await start()).port })).rejects.toMatchObject({ code: "EADDRINUSE" });
    expect(existsSync(dataDir)).toBe(false);
  });

  test("a second opener of the data is refused, and gives its port back", async () => {
    const [first, other] = [await start(), await start()];
    await other.close();
    await expect(start({ dataDir: first.dataDir, port: other.port })).rejects.toThrow("in use by another process");
    expect(await first.insert("items", {})).toHaveLength(1);
    expect((await start({ port: other.port })).port).toBe(other.port);
  });

  test("data in a newer format is refused", async () => {
    const backend = await start();
    await backend.close();
    const database = new Database(path.join(backend.dataDir, "database.sqlite"));
    database.exec("PRAGMA user_version = 99");
    database.close();
    await expect(backend.restart()).rejects.toThrow(/written by a newer release \(format 99.*Upgrade/);
  });

  test("a file that is not a database is refused with its name", async () => {
    const dataDir = folder({ "database.sqlite": "not a database".repeat(100) });
    await expect(start({ dataDir })).rejects.toThrow(/Could not open .*database\.sqlite/);
  });
});

describe("upgrading", () => {
  test("data that a later release has opened is refused", async () => {
    const backend = await start({ release: "1.10.0" });
    await expect(backend.restart({ release: "1.9.0" })).rejects.toThrow("newer release (1.10.0; this is 1.9.0)");
  });

  test("another release or schema first takes a backup that the old one can open, and three are kept", async () => {
    const backupDir = folder();
    const old = await start({ release: "1.0.0", backupDir });
    await old.insert("notes", { text: "before" });
    const id = await old.run("files:store", { text: "contents" });
    await (await old.restart()).close();
    const misfit = await bundle({ "schema.ts": "export default defineSchema({ notes: defineTable({}) });" });
    await expect(old.restart({ functions: misfit })).rejects.toThrow("The schema cannot change");
    expect(readdirSync(backupDir)).toEqual([]);

    let backend = await old.restart({ release: "1.1.0" });
    await backend.insert("notes", { text: "after" });
    await backend.run("files:remove", { id });
    await eventually(() => readdirSync(path.join(backend.dataDir, "files"))).toEqual([]);
    const [first] = readdirSync(backupDir);
    const restored = await start({ release: "1.0.0", dataDir: path.join(backupDir, first) });
    expect([await restored.notes(), (await restored.run("files:read", { id })).text]).toEqual([["before"], "contents"]);
    await restored.close();

    await backend.reload(await bundle({ "schema.ts": "export default defineSchema({});" }));
    expect(readdirSync(backupDir)).toHaveLength(2);
    for (const release of ["1.2.0", "1.3.0"]) backend = await backend.restart({ release });
    expect(readdirSync(backupDir)).toHaveLength(3);
    expect(readdirSync(backupDir)).not.toContain(first);
  });

  // On Linux, /dev/shm is a file system of its own.
  test.runIf(existsSync("/dev/shm"))("a backup reaches another disk, and outlasts those with later dates", async () => {
    const later = Object.fromEntries([1, 2, 3].map((day) => [`9999-01-0${day}-before-upgrade/file`, ""]));
    const backupDir = folder(later, "/dev/shm");
    const old = await start({ release: "1.0.0", backupDir });
    const id = await old.run("files:store", { text: "contents" });
    await old.restart({ release: "1.1.0" });
    const [made, ...others] = readdirSync(backupDir).sort();
    expect(others).toEqual(["9999-01-02-before-upgrade", "9999-01-03-before-upgrade"]);
    const restored = await start({ release: "1.0.0", dataDir: path.join(backupDir, made) });
    expect((await restored.run("files:read", { id })).text).toBe("contents");
  });

  test("an upgrade that cannot be backed up does not happen", async () => {
    const backend = await start({ release: "1.0.0", backupDir: path.join(folder({ file: "" }), "file") });
    await expect(backend.restart({ release: "2.0.0" })).rejects.toThrow("Could not back up");
    expect(await (await backend.restart()).notes()).toEqual([]);
  });
});

describe("bundling", () => {
  test("modules are found as Convex finds them", async () => {
    const broken = "throw new Error('must not be loaded');";
    const functions = await bundle({
      "a/b.js": "export default query(() => 'found');",
      "_generated/api.js": broken,
      "a/b.test.ts": broken,
      ".hidden.ts": broken,
    });
    const { run } = await start({ functions });
    expect([await run("a/b"), await run("a/b.js:default")]).toEqual(["found", "found"]);
  });

  const table = (suffix) => `export default defineSchema({ t: defineTable({ a: v.string() })${suffix} });`;

  test.each([
    ["a.ts", '"use node";', 'does not implement "use node" (a.ts)'],
    ["a.ts", 'import "node:fs";', 'Could not resolve "node:fs"'],
    ["a.ts", "setTimeout(() => {});", "Cannot use setTimeout while a module is loading"],
    ["convex.config.ts", "", "does not implement components"],
    ["auth.config.ts", 'export default { providers: [{ domain: "", applicationID: "a" }] };', "needs a URL"],
    ["schema.ts", table('.index("s", ["a"]).searchIndex("s", { searchField: "a" })'), "reserved or taken"],
    ["schema.ts", table('.index("i", ["a", "_creationTime"])'), "system fields are added"],
    ["schema.ts", table('.index("i", ["a"]).index("j", ["a"])'), "another index has the same fields"],
  ])("%s with `%s` is refused", async (name, source, problem) => {
    await expect(bundle({ [name]: source }).then((functions) => start({ functions }))).rejects.toThrow(problem);
  });
});

describe("reloading", () => {
  const version = (definition, ordering = "") =>
    bundle({
      "schema.ts": `export default defineSchema({ rows: ${definition} });`,
      "rows.ts": `
        export const add = mutation(async ({ db }, { rows }) => { for (const row of rows) await db.insert("rows", row); });
        export const top = query(async ({ db }) => (await db.query("rows")${ordering}.take(2)).map((row) => row.a));`,
    });
  const TABLE = "defineTable({ a: v.number(), b: v.number() })";
  const BY_INDEX = '.withIndex("i")';

  test("indexes are built, changed and dropped, and subscriptions follow the new code", async () => {
    const { url, run, reload } = await start({ functions: await version(TABLE) });
    await run("rows:add", { rows: Array.from({ length: 500 }, (_, i) => ({ a: 500 - i, b: (i + 250) % 500 })) });
    const top = watch(connect(url), "rows:top");
    await eventually(top.latest).toEqual([500, 499]);

    const byA = await version(`${TABLE}.index("i", ["a"])`, BY_INDEX);
    await reload(byA);
    await eventually(top.latest).toEqual([1, 2]);
    await reload(await version(`${TABLE}.index("i", ["b"])`, BY_INDEX));
    await eventually(top.latest).toEqual([250, 249]);
    await run("rows:add", { rows: [{ a: 0, b: 999 }] });
    await reload(byA);
    await eventually(top.latest).toEqual([0, 1]);
  });

  test("a schema that the data does not fit, or code that does not load, leaves the old version serving", async () => {
    const backend = await start({ functions: await version(TABLE) });
    await backend.run("rows:add", { rows: [{ a: 1, b: 1 }] });
    const stricter = await version('defineTable({ a: v.string(), b: v.number() }).index("i", ["a"])');
    await expect(backend.reload(stricter)).rejects.toThrow(/document \w{32} in "rows".*value\.a has type number/);
    await expect(backend.reload(await bundle({ "a.ts": "throw new Error('broken');" }))).rejects.toThrow("broken");
    await backend.run("rows:add", { rows: [{ a: 2, b: 2 }] });
    expect(await backend.run("rows:top")).toEqual([1, 2]);

    await expect(backend.restart({ functions: stricter })).rejects.toThrow("The schema cannot change");
    expect(await (await backend.restart()).run("rows:top")).toEqual([1, 2]);
  });
});
