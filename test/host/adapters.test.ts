import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { installAdapter, nodeFor } from "../../host/agents/adapters";
import type { Profile } from "../../host/agents/profile";

const adapter: Profile["adapter"] = { package: "@example/adapter", version: "1.2.3", node: [20, 0] };

function setUp() {
  const dir = mkdtempSync(join(tmpdir(), "adapters-"));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(dir, { recursive: true });
  });
  /** Puts a shell script first on PATH. */
  function standIn(name: string, script: string) {
    const path = join(mkdtempSync(join(dir, "bin-")), name);
    writeFileSync(path, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    vi.stubEnv("PATH", dirname(path) + delimiter + process.env.PATH);
    return path;
  }
  const adapters = join(dir, "adapters");
  mkdirSync(adapters);
  return { dir, standIn, adapters, folder: join(adapters, "example-1.2.3") };
}

test("installs the exact version once for all who need it, with progress and no install scripts", async () => {
  const { dir, standIn, folder } = setUp();
  standIn(
    "npm",
    `echo "$*" >> ${dir}/calls; touch installed; printf 'npm http fetch GET 200 /%s\\n' a a.tgz b.tgz >&2`,
  );
  const progress: string[] = [];
  await Promise.all([1, 2].map(() => installAdapter(folder, adapter, { onProgress: (text) => progress.push(text) })));

  expect(readdirSync(folder)).toEqual(["installed"]);
  expect(progress).toEqual(["\rPackages fetched: 1", "\rPackages fetched: 2", "\n"]);
  expect(readFileSync(join(dir, "calls"), "utf8")).toMatch(
    /^install .*--ignore-scripts.* @example\/adapter@1\.2\.3\n$/,
  );
});

test("a failed install gives npm's reason, leaves nothing, and can be tried again", async () => {
  const { standIn, adapters, folder } = setUp();
  standIn("npm", "touch half; echo 'npm error No matching version' >&2; exit 1");
  await expect(installAdapter(folder, adapter, { onProgress() {} })).rejects.toThrow(
    /Could not install @example\/adapter@1\.2\.3\.\nnpm error No matching version\nCheck the version/,
  );
  expect(readdirSync(adapters)).toEqual([]);

  standIn("npm", "true");
  await installAdapter(folder, adapter, { onProgress() {} });
  expect(existsSync(folder)).toBe(true);
});

test("a host with no npm says so", async () => {
  const { dir, folder } = setUp();
  vi.stubEnv("PATH", dir);
  await expect(installAdapter(folder, adapter, { onProgress() {} })).rejects.toThrow(/Could not install.*npm ENOENT/s);
});

test("a stopped install leaves nothing", async () => {
  const { standIn, adapters, folder } = setUp();
  standIn("npm", "touch half; echo 'npm http fetch GET 200 /a.tgz'; exec sleep 600");
  const stop = new AbortController();
  const onProgress = () => stop.abort(new Error("Stopped."));
  await expect(installAdapter(folder, adapter, { signal: stop.signal, onProgress })).rejects.toThrow("Stopped.");
  expect(readdirSync(adapters)).toEqual([]);
});

test("uses the host's Node when it is new enough, else the first on PATH that is, else none", async () => {
  const { standIn } = setUp();
  const newer = standIn("node", "echo v98.15.0");
  standIn("node", "echo v98.14.9");
  standIn("node", "exit 1");
  expect(await nodeFor(adapter)).toBe(process.execPath);
  expect(await nodeFor({ ...adapter, node: [98, 15] })).toBe(newer);
  expect(await nodeFor({ ...adapter, node: [99, 0] })).toBeUndefined();
});
