import { createHash } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { request } from "node:http";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { connect, eventually, start, watch } from "./harness";

const sha256 = (text) => createHash("sha256").update(text).digest("base64");
const post = (url, body, headers = {}) => fetch(url, { method: "POST", body, headers });

function filesOnDisk({ dataDir }) {
  const dir = path.join(dataDir, "files");
  return existsSync(dir) ? readdirSync(dir) : [];
}

test("an upload is served after a restart, with headers that keep it from running on the app's origin", async () => {
  const first = await start();
  const page = "<script>alert(1)</script>";
  const headers = { "content-type": "text/html", digest: `sha-256=${sha256(page)}` };
  const { storageId: id } = await (await post(await first.run("files:uploadUrl"), page, headers)).json();

  const { run } = await first.restart({ port: 0 });
  expect(await run("files:describe", { id })).toEqual({
    _id: id,
    _creationTime: expect.any(Number),
    sha256: sha256(page),
    size: page.length,
    contentType: "text/html",
  });
  const url = await run("files:url", { id });
  expect(url).not.toContain(id);
  const response = await fetch(url);
  expect(await response.text()).toBe(page);
  expect(Object.fromEntries(response.headers)).toMatchObject({
    ...headers,
    "x-content-type-options": "nosniff",
    "content-security-policy": "sandbox; default-src 'none'",
  });
});

test("actions and HTTP actions store and read blobs", async () => {
  const { run, url } = await start();
  const id = await run("files:store", { text: "stored" });
  expect(await run("files:read", { id })).toEqual({ type: "text/plain", text: "stored" });
  expect(await (await fetch(`${url}/api/files/${id}`)).text()).toBe("stored");
});

test("a download serves one range and refuses any other", async () => {
  const { run } = await start();
  const url = await run("files:url", { id: await run("files:store", { text: "0123456789" }) });
  for (const [range, text] of Object.entries({ "2-4": "234", "7-": "789", "-2": "89", "8-99": "89" })) {
    const response = await fetch(url, { headers: { range: `bytes=${range}` } });
    expect([response.status, await response.text()]).toEqual([206, text]);
  }
  for (const range of ["10-", "4-2", "0-1,3-4", "-"]) {
    expect((await fetch(url, { headers: { range: `bytes=${range}` } })).status).toBe(416);
  }
});

test("a file is deleted with its mutation's commit, and not without it", async () => {
  const backend = await start();
  const id = await backend.run("files:store", { text: "stored" });
  const watched = watch(connect(backend.url), "files:url", { id });
  await expect(backend.run("files:remove", { id, thenThrow: true })).rejects.toThrow("Asked to fail");
  await eventually(watched.latest).toEqual(expect.any(String));
  const url = watched.latest();
  expect(await (await fetch(url)).text()).toBe("stored");

  await backend.run("files:remove", { id });
  await eventually(watched.latest).toBeNull();
  await eventually(() => filesOnDisk(backend)).toEqual([]);
  expect((await fetch(url)).status).toBe(404);
  expect(await backend.run("files:read", { id })).toBeNull();
});

test("an upload with a forged or expired token, or the wrong digest, stores nothing", async () => {
  const backend = await start();
  const url = await backend.run("files:uploadUrl");
  expect((await post(url, "x", { digest: `sha-256=${sha256("y")}` })).status).toBe(400);
  expect((await post(url.replace("token=1", "token=9"), "x")).status).toBe(401);
  expect((await post(url.split("?")[0], "x")).status).toBe(401);
  vi.setSystemTime(Date.now() + 3_600_001);
  onTestFinished(() => vi.useRealTimers());
  expect((await post(url, "x")).status).toBe(401);
  expect(await backend.run("db:system", { table: "_storage" })).toEqual([]);
  expect(filesOnDisk(backend)).toEqual([]);
});

test("an upload that its client abandons leaves no file and logs no error", async () => {
  const backend = await start();
  const upload = request(await backend.run("files:uploadUrl"), { method: "POST" }).on("error", () => {});
  upload.write("part");
  await eventually(() => filesOnDisk(backend)).toHaveLength(1);
  upload.destroy();
  await eventually(() => filesOnDisk(backend)).toEqual([]);
  await backend.close();
  expect(backend.logs).toEqual([]);
});
