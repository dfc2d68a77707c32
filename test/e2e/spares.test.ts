import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { api } from "../../convex/_generated/api";
import { hostFolders } from "../../host/base/folders";
import { type Step, script, scriptFor, submitPlan } from "../support/agent";
import { processesUnder } from "../support/fleet";
import { until } from "../support/machine";
import { commits, REPOSITORY } from "../support/world";
import { sharedWorld } from "../support/worlds";

const world = sharedWorld({ spares: true, files: { "README.md": "one\n", ".gitignore": "runs\n" } });

const SETUP = 'echo "$PWD" >> runs; echo "set up with $TOKEN at $(cat README.md)"';

const unused = () =>
  hostFolders(world.machine.env.SLIPWAY_HOME)
    .spares()
    .filter(({ ledger }) => !existsSync(ledger));

let made = 0;
/** Resolves once the host has said that one more is ready. */
async function nextSpare() {
  made++;
  await until(() => world.serverLog().split("has a spare ready").length > made, world.serverLog);
  const [spare, ...others] = unused();
  expect(others).toEqual([]);
  const agents = processesUnder(spare.root).filter(({ command }) => command.includes(world.agent));
  return { ...spare, pids: agents.map(({ pid }) => pid) };
}

const isGone = ({ root }) => !existsSync(root) && processesUnder(root).length === 0;
const stillRunning = ({ root, pids }) => processesUnder(root).some(({ pid }) => pids.includes(pid));
const HOLD: Step[] = [{ say: "Holding." }, { waitFor: "steering" }];

async function started(steps: Step[], fields = {}) {
  const issue = await world.startIssue([...steps, ...HOLD], fields);
  await world.waitForText(issue, "Holding.");
  return issue;
}

test("an issue takes its project's spare, at the base as it is now", async () => {
  await world.machine.pipe("a-secret-value", "secret", "set", "ENG", "TOKEN");
  await world.cli("project", "set", "ENG", `setup-script=${SETUP}`);
  await world.cli("issue", "stop", await started([]));

  const spare = await nextSpare();
  const issue = await started([...commits("a.txt"), { run: "git log -1 --format='by %an'; git branch; cat runs" }]);
  expect((await world.foldersOf(issue)).root).toBe(spare.root);
  expect(stillRunning(spare)).toBe(true);
  await world.send(issue, { mcp: "describe_pull_request", arguments: { title: "From a spare", body: "" } });
  const { branch } = await world.waitForStatus(issue, "ready-for-review");
  const said = await world.said(issue);
  expect(said).toMatch(/set up with .* at one/);
  expect(said).not.toContain("a-secret-value");
  expect(said).toContain(`by Owner\n  main\n* ${branch}\n${spare.checkout}\n`);
  expect(readFileSync(join(spare.checkout, "runs"), "utf8")).toBe(`${spare.checkout}\n`);
  expect(world.github.pullRequests(REPOSITORY)).toMatchObject([{ title: "From a spare" }]);

  await world.settled(issue);
  await world.send(issue, { tell: "history" });
  await world.waitForText(issue, "1. # A change");

  const behind = await nextSpare();
  const sha = await world.github.pushCommit(REPOSITORY, "main", { "README.md": "two\n" });
  const later = await started([{ run: "git rev-parse HEAD origin/main; git status --short; wc -l < runs" }]);
  expect(await world.said(later)).toMatch(new RegExp(`at one.*at two.*${sha}\n${sha}\n2`, "s"));
  expect(stillRunning(behind)).toBe(true);

  const misinformed = await nextSpare();
  await world.github.pushCommit(REPOSITORY, "main", { "CLAUDE.md": "New rules.\n" });
  expect((await world.foldersOf(await started([]))).root).toBe(misinformed.root);
  expect(stillRunning(misinformed)).toBe(false);

  const renamed = await nextSpare();
  await world.github.pushCommit(REPOSITORY, "slipway/eng-5-a-change", { "earlier.txt": "" });
  const namesake = await started([{ run: "echo on $(git branch --format='%(refname:short)') with $(git ls-files)" }]);
  const free = (await world.view(namesake)).branch;
  expect(free).toMatch(/^slipway\/eng-5-a-change-\w{6}$/);
  expect(await world.said(namesake)).toContain(`on main ${free} with .gitignore CLAUDE.md README.md\n`);
  expect(stillRunning(renamed)).toBe(true);
  await world.cli("issue", "stop", namesake);

  const beforeMerge = await nextSpare();
  await world.github.merge(REPOSITORY, 1);
  await until(() => !existsSync(spare.checkout));
  // The host replaces it with one that is set up at the new base.
  await until(() => isGone(beforeMerge));
});

test("a spare goes when settings change, and with its host", async () => {
  const withOldSecret = await nextSpare();
  await world.machine.pipe("another-secret", "secret", "set", "ENG", "TOKEN");
  await until(() => isGone(withOldSecret));

  await world.cli("issue", "stop", await started([]));
  const withOldModel = await nextSpare();
  await world.cli("issue", "stop", await started([{ tell: "config" }], { model: "large" }));
  await until(() => isGone(withOldModel));

  const withOldGrants = await nextSpare();
  await world.cli("host", "allow", "ENG", "--env", "EDITOR");
  await until(() => isGone(withOldGrants));

  const planning = { automation: { planFirst: true } };
  const body = [
    scriptFor("planner", ...commits("planner.txt"), submitPlan("A plan.")),
    script({ run: "echo has $(ls)" }),
  ];
  await world.startIssue([], planning);
  const forPlanning = await nextSpare();
  const issue = await world.startIssue([], { ...planning, body: body.join("\n") });
  await world.waitFor(issue, ({ plan }) => plan);
  expect((await world.foldersOf(issue)).root).toBe(forPlanning.root);
  await world.client.mutation(api.plans.approve, { ...world.scope, issue, version: 1 });
  await world.waitForText(issue, "has CLAUDE.md README.md a.txt runs\n");

  const orphan = await nextSpare();
  await world.stopServer("SIGKILL");
  await until(() => processesUnder(orphan.root).length === 0);
  await world.cli("host", "spares", "0");
  await world.startServer();
  await until(() => isGone(orphan));
});
