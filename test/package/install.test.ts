import { cpSync, existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { afterAll, type TestContext, test } from "vitest";
import { devDependencies, version } from "../../package.json";
import { ROOT } from "../../scripts/sources";
import { confineConvexCli } from "../deploy/confinement";
import { ADMIN_KEY, startStub } from "../deploy/stub";
import { createMachine } from "../support/machine";
import { npmEnvironment } from "../support/npm";
import { commits, REPOSITORY, startWorld } from "../support/world";

const dir = mkdtempSync(join(realpathSync(tmpdir()), "slipway-package-"));
afterAll(() => rmSync(dir, { recursive: true, force: true }));

const { env } = createMachine(dir, npmEnvironment());
const run = (cwd: string, program: string, ...args: string[]) =>
  execa(program, args, { cwd, env, extendEnv: false, stdin: "ignore" });

async function runsTheMainJob(program: string, { expect, onTestFinished }: TestContext) {
  expect((await run(dir, program, "--version")).stdout).toBe(version);
  const installed = join(realpathSync(program), "../..");
  expect(installed.startsWith(dir)).toBe(true);
  const isInstalled = (name: string) =>
    [join(installed, "node_modules"), join(installed, "..")].some((folder) => existsSync(join(folder, name)));
  expect(["libsql", ...Object.keys(devDependencies)].filter(isInstalled)).toEqual(["libsql"]);
  expect(existsSync(join(installed, "deploy/compose.yaml"))).toBe(true);

  const world = await startWorld({ program, spares: true });
  onTestFinished(world.close);
  const page = await (await fetch(world.url)).text();
  const script = await fetch(world.url + /src="([^"]+\.js)"/.exec(page)?.[1]);
  expect(script.headers.get("content-type")).toContain("javascript");

  const issue = await world.startIssue(commits("greeting.txt", "hello"));
  const { branch } = await world.waitForStatus(issue, "ready-for-review");
  expect(world.github.readFile(REPOSITORY, branch, "greeting.txt")).toBe("hello");
  await world.github.merge(REPOSITORY, 1);
  await world.waitForStatus(issue, "merged");
  expect(await world.json("issue", "view", issue)).toMatchObject({ status: "merged" });
}

test.concurrent("installed from `npm pack`, it takes an issue to a merged pull request, and deploys", async (context) => {
  await run(ROOT, "npm", "pack", "--pack-destination", dir);
  const prefix = join(dir, "global");
  await run(dir, "npm", "install", "--global", "--prefix", prefix, `./slipway-${version}.tgz`);
  const program = join(prefix, "bin/slipway");
  await runsTheMainJob(program, context);

  const stub = await startStub();
  context.onTestFinished(stub.close);
  const target = { CONVEX_SELF_HOSTED_URL: stub.url, CONVEX_SELF_HOSTED_ADMIN_KEY: ADMIN_KEY };
  const deployer = createMachine(dir, { ...env, ...target, ...confineConvexCli(dir, stub.address).env }, program);
  context.expect((await deployer.json("deploy")).signInUrl).toContain("/sign-in#");
  context.expect(stub.calls.map(({ route }) => route)).toContain("deploy2/finish_push");
});

test.concurrent("installed from a git URL, it takes an issue to a merged pull request", async (context) => {
  // The working tree rather than HEAD, so that a change can be tested before it is committed.
  const repository = join(dir, "repository");
  mkdirSync(repository);
  const { stdout } = await run(ROOT, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard");
  for (const path of stdout.split("\0").filter((path) => path && existsSync(join(ROOT, path))))
    cpSync(join(ROOT, path), join(repository, path));
  await run(repository, "git", "init");
  await run(repository, "git", "add", ".");
  await run(repository, "git", "-c", "user.name=Owner", "-c", "user.email=owner@example.com", "commit", "-m", "All");

  const project = join(dir, "project");
  await run(dir, "npm", "install", "--prefix", project, `git+${pathToFileURL(repository)}`);
  await runsTheMainJob(join(project, "node_modules/.bin/slipway"), context);
});
