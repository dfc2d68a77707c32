import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import type { FunctionArgs } from "convex/server";
import { api } from "../convex/_generated/api";
import type { Automation } from "../convex/domain/automation";
import { parseChoice } from "../convex/domain/input";
import { parseProjectKey } from "../convex/domain/names";
import { errorMessage } from "../convex/domain/refusal";
import { repositoryName } from "../convex/domain/repository";
import { type Account, signIn } from "./account";
import { fullPath } from "./home";
import { textOrStdin } from "./input";
import { JSON_FLAG, type JsonOption, show, table, warn } from "./output";

type Edit = Omit<FunctionArgs<typeof api.projects.edit>, "workspaceId" | "project">;

const isTrue = (value: string): boolean => parseChoice("switch", value, ["true", "false"]) === "true";
const cap = (value: string): number | null => (value.trim() ? Number(value) : null);
const automation =
  (name: keyof Automation) =>
  (value: string): Edit => ({ automation: { [name]: isTrue(value) } });

/** A comma inside brackets belongs to the name, as in the matrix job `test (ubuntu, 22)`. */
const names = (value: string): string[] => value.split(/\n|,(?![^()]*\))/);

/** An empty value clears a setting. */
const SETTINGS = {
  "create-pr": automation("createPr"),
  "answer-ci": automation("answerCi"),
  "answer-reviews": automation("answerReviews"),
  "rerun-failed": automation("rerunFailed"),
  "mention-only": automation("mentionOnly"),
  "ignored-checks": (value) => ({ ignoredChecks: names(value) }),
  "trusted-bots": (value) => ({ trustedBots: names(value) }),
  "deployment-environment": (deploymentEnvironment) => ({ deploymentEnvironment }),
  "base-branch": (baseBranch) => ({ baseBranch }),
  "setup-script": (setupScript) => ({ setupScript }),
  "default-agent": (defaultAgent) => ({ defaultAgent }),
  "branch-template": (branchTemplate) => ({ branchTemplate }),
  "max-runs": (value) => ({ maxRuns: cap(value) }),
  "max-in-review": (value) => ({ maxInReview: cap(value) }),
  repository: (value) => ({ repository: locate(value) }),
} satisfies Record<string, (value: string) => Edit>;
const SETTING_NAMES = Object.keys(SETTINGS) as (keyof typeof SETTINGS)[];

export function define(project: Command): void {
  project.description("add repositories and change their settings");
  project
    .command("add [repository]")
    .description("add a repository: owner/repo on GitHub, a git URL, or a path; with none, pick from a list")
    .option("--key <key>", "begins its issues' ids, like ENG")
    .option(...JSON_FLAG)
    .action(add);
  project
    .command("set <project> <setting=value...>")
    .description(`change settings (a value of - is read from standard input): ${SETTING_NAMES.join(", ")}`)
    .option(...JSON_FLAG)
    .action(set);
  project
    .command("list")
    .description("list projects")
    .option(...JSON_FLAG)
    .action(list);
}

/** Gives a folder on this machine its full path. Anything else is for the backend to read. */
function locate(input: string): string {
  const typed = input.trim();
  const path = fullPath(typed);
  const isRepository = existsSync(join(path, ".git")) || existsSync(join(path, "objects"));
  const isPath = /^[~./]/.test(typed);
  if (isPath && !isRepository) {
    throw new Error(
      `${path} ${existsSync(path) ? "is not a git repository" : "does not exist"}. Give a repository's top folder, or its URL.`,
    );
  }
  if (!isPath && isRepository && /^[^/]+\/[^/]+$/.test(typed)) {
    throw new Error(
      `${typed} could be the folder here or a repository on GitHub. Use ./${typed} or https://github.com/${typed}.`,
    );
  }
  return isRepository ? path : typed;
}

async function projectsOf({ client, scope }: Account) {
  const projects = await client.query(api.projects.list, scope);
  return projects.map(({ _id, _creationTime, workspaceId, repository, automation, ...settings }) => ({
    ...settings,
    ...automation,
    repository: repositoryName(repository),
  }));
}

async function showProject(account: Account, input: string, options: JsonOption, verb: string): Promise<void> {
  const project = (await projectsOf(account)).find(({ key }) => key === parseProjectKey(input));
  show(options, project, `${verb} ${project?.key}: ${project?.repository}`);
}

async function add(input: string | undefined, options: JsonOption & { key?: string }): Promise<void> {
  if (!process.stdin.isTTY && (input === undefined || options.key === undefined)) {
    throw new Error("Give a repository and a key, like `slipway project add owner/repo --key ENG`.");
  }
  const account = await signIn();
  const repository = input === undefined ? await pickRepository(account) : locate(input);
  const key = options.key ?? (await askForKey());
  const project = await account.client.mutation(api.projects.create, { ...account.scope, key, repository });
  await showProject(account, key, options, "Added");
  if (project.repository.kind !== "github") return;
  for (const advice of await adviceOn(account, project.repository.slug).catch((error) => [errorMessage(error)]))
    warn(advice);
}

function answered(answer: string | symbol): string {
  if (typeof answer !== "string") throw new Error("Nothing was added.");
  return answer;
}

async function pickRepository({ client, scope }: Account): Promise<string> {
  const found = await client.action(api.github.repositories.list, scope);
  if (found.length === 0)
    throw new Error("The GitHub connection reaches no repository. Give the token access to one, or install the App.");
  const { autocomplete } = await import("@clack/prompts");
  const options = found.map(({ slug }) => ({ value: slug }));
  return answered(await autocomplete({ message: "Which repository? Type to search.", options, maxItems: 12 }));
}

async function askForKey(): Promise<string> {
  const { text } = await import("@clack/prompts");
  return answered(await text({ message: "Which key should begin its issues' ids?", placeholder: "ENG" }));
}

/** What would otherwise come to light only at the first pull request. */
async function adviceOn({ client, scope }: Account, repository: string): Promise<string[]> {
  const found = await client.action(api.github.repositories.inspect, { ...scope, repository });
  const advice = found.abilities
    .filter(({ granted }) => !granted)
    .map(({ name, needs }) => `The GitHub connection cannot ${name.toLowerCase()}. It needs ${needs}.`);
  if (found.recommendApp) {
    advice.push(
      `${found.slug} ${found.requiresReviews ? "requires" : "may require"} reviews, and nobody can approve a pull request that was opened with their own token. Create a GitHub App under Settings, and it will open them.`,
    );
  }
  return advice;
}

async function set(project: string, pairs: string[], options: JsonOption): Promise<void> {
  let edit: Edit = {};
  for (const pair of pairs) {
    const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (!name) throw new Error(`"${pair}" has no value. Write it as setting=value.`);
    const more: Edit = SETTINGS[parseChoice("setting", name, SETTING_NAMES)](await textOrStdin(value));
    edit = { ...edit, ...more, automation: { ...edit.automation, ...more.automation } };
  }
  const account = await signIn();
  await account.client.mutation(api.projects.edit, { ...account.scope, project, ...edit });
  await showProject(account, project, options, "Changed");
}

async function list(options: JsonOption): Promise<void> {
  const projects = await projectsOf(await signIn());
  const rows = projects.map(({ key, repository }) => [key, repository]);
  show(options, projects, table(rows) || "No projects yet. Add one with `slipway project add owner/repo --key ENG`.");
}
