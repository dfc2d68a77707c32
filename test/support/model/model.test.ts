import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startMockModel } from ".";

const tools = [{ type: "function", name: "shell" }];

async function setUp() {
  const model = await startMockModel();
  onTestFinished(() => model.close());
  const post = (path, body) => fetch(`${model.url}${path}`, { method: "POST", body: JSON.stringify(body) });
  const claude = (content, fields = {}) =>
    post("/v1/messages?beta=true", { model: "opus", messages: [{ role: "user", content }], tools, ...fields });
  const codex = (content, fields = {}) =>
    post("/v1/responses", { model: "gpt", input: [{ role: "user", content }], tools, ...fields });
  const said = async (response) => (await (await response).json()).content[0].text;
  return { model, claude, codex, said };
}

test("answers from the queue, then with the default text; side requests take nothing", async () => {
  const { model, claude, codex, said } = await setUp();
  model.enqueue({ text: "first" }, { text: "second" });
  await claude("title", { tools: [] });
  await codex("title", { text: { format: { type: "json_schema" } } });
  expect(await said(claude('say "one"\nplease'))).toBe("first");
  const newer = await codex("", { tools: undefined, input: [{ type: "additional_tools", tools }] });
  expect(await newer.text()).toContain("second");
  expect(await said(claude("three"))).toBe("Done.");
  expect([model.requests.length, model.sideRequests.length]).toEqual([3, 2]);
  expect(model.requestsWith('"one"\nplease')).toMatchObject([{ agent: "claude" }]);
});

test.each([
  [{ shell: "ls" }, { name: "Bash", input: { command: "ls" } }, { name: "exec_command", arguments: '{"cmd":"ls"}' }],
  [
    { write: "a.txt", content: "a\nb\n" },
    { name: "Write", input: { file_path: "a.txt", content: "a\nb\n" } },
    { arguments: expect.stringContaining("Add File: a.txt\\n+a\\n+b\\n*** End") },
  ],
  [{ mcp: "ask", server: "board" }, { name: "mcp__board__ask" }, { name: "ask", namespace: "mcp__board" }],
  [
    { tool: "Read", input: { n: 1 } },
    { name: "Read", input: { n: 1 } },
    { name: "Read", arguments: '{"n":1}' },
  ],
])("calls each agent's own tool for %j", async (reply, forClaude, forCodex) => {
  const { model, claude, codex } = await setUp();
  model.enqueue(reply, reply);
  expect((await (await claude("go")).json()).content).toMatchObject([forClaude]);
  const lastEvent = (await (await codex("go", { stream: true })).text()).match(/(?<=^data: ).*/gm).at(-1);
  expect(JSON.parse(lastEvent).response.output).toMatchObject([forCodex]);
});

test("holds a reply until it is released, while later ones go out", async () => {
  const { model, claude, said } = await setUp();
  const held = model.hold({ text: "held" });
  const order = [];
  const waiting = said(claude("wait")).then((text) => order.push(text));
  expect((await held.requested).text).toContain("wait");
  order.push(await said(claude("next")));
  held.release();
  await waiting;
  expect(order).toEqual(["Done.", "held"]);
});

test("gives a usage limit's reset time in each provider's form", async () => {
  const { model, claude, codex } = await setUp();
  const usageLimitUntil = new Date(2_000_000_000_000);
  model.enqueue({ usageLimitUntil }, { usageLimitUntil });
  const [first, second] = [await claude("go"), await codex("go")];
  expect([first.status, first.headers.get("anthropic-ratelimit-unified-reset")]).toEqual([429, "2000000000"]);
  expect([second.status, (await second.json()).error.resets_at]).toEqual([429, 2_000_000_000]);
});

test("fails once for each queued status, and refuses the repeat of a refused request", async () => {
  const { model, claude } = await setUp();
  model.enqueue({ status: 500 }, { status: 401 });
  const statuses = [];
  for (const text of ["one", "two", "two", "three"]) statuses.push((await claude(text)).status);
  expect(statuses).toEqual([500, 401, 401, 200]);
});

test("points both agents at itself", async () => {
  const { model } = await setUp();
  const home = mkdtempSync(join(tmpdir(), "model-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  model.writeCodexConfig(home);
  const config = readFileSync(join(home, ".codex/config.toml"), "utf8");
  expect(config).toContain(`base_url = "${model.url}/v1"`);
  expect(config).toContain(`env_key = "${Object.keys(model.codexEnv)[0]}"`);
  expect([model.claudeEnv.ANTHROPIC_BASE_URL, model.claudeOAuthEnv.ANTHROPIC_BASE_URL]).toEqual([model.url, model.url]);
});
