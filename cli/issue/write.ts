import type { Command } from "commander";
import { api } from "../../convex/_generated/api";
import { parseChoice } from "../../convex/domain/input";
import { PRIORITIES } from "../../convex/domain/scheduling";
import { type Account, signIn } from "../account";
import { hostNamed } from "../host/named";
import { repeated, textOrStdin } from "../input";
import { JSON_FLAG, type JsonOption } from "../output";
import { ATTACH_FLAG, uploadAll } from "./attach";
import { requireDetails, showChanged } from "./view";

export interface AgentOptions {
  agent?: string;
  model?: string;
  effort?: string;
}

interface Options extends JsonOption, AgentOptions {
  title?: string;
  body?: string;
  priority?: string;
  label?: string[];
  base?: string;
  host?: string;
  attach?: string[];
  blockedBy?: string[];
}

export function withAgentOptions(command: Command): Command {
  return command
    .option("--agent <name>", "claude, codex or an added agent")
    .option("--model <name>", "one that the agent offers")
    .option("--effort <level>", "one that the agent offers");
}

function withFields(command: Command): Command {
  return withAgentOptions(command.option("--body <text>", "Markdown; - reads standard input"))
    .option("--priority <priority>", PRIORITIES.join(", "))
    .option("--label <label>", "repeatable", repeated)
    .option("--base <branch>", "in place of the project's base branch")
    .option("--host <name>", "run only on this host")
    .option(...ATTACH_FLAG)
    .option("--blocked-by <id>", "wait until that issue is merged or completed; repeatable", repeated)
    .option(...JSON_FLAG);
}

export function defineWrite(issue: Command): void {
  withFields(
    issue.command("create").requiredOption("--project <key>", "like ENG").requiredOption("--title <text>", "one line"),
  )
    .description("write an issue")
    .option("--todo", "start it now, in place of saving a draft")
    .action(create);
  withFields(issue.command("edit <id>").option("--title <text>", "one line"))
    .description("change an issue; an empty value clears a field")
    .option("--unblock <id>", "stop waiting for that issue; repeatable", repeated)
    .action(edit);
}

async function fieldsOf(account: Account, { agent, model, effort, body, priority, label, base, host }: Options) {
  return {
    ...{ ...account.scope, agent, model, effort, baseBranch: base },
    labels: label?.filter((name) => name.trim()),
    body: body === undefined ? undefined : await textOrStdin(body),
    priority: priority === undefined ? undefined : parseChoice("priority", priority, PRIORITIES),
    pinnedHostId: host?.trim() ? await hostNamed(account, host) : host === undefined ? undefined : null,
  };
}

async function create(options: Options & { project: string; title: string; todo?: boolean }): Promise<void> {
  const account = await signIn();
  const { project, title, blockedBy, todo } = options;
  const fields = await fieldsOf(account, options);
  const attachments = await uploadAll(account, options.attach);
  const key = await account.client.mutation(api.issues.create, {
    ...fields,
    project,
    title,
    attachments,
    blockedBy,
    todo,
  });
  await showChanged(account, key, options);
}

async function edit(issue: string, options: Options & { unblock?: string[] }): Promise<void> {
  const account = await signIn();
  const { client, scope } = account;
  const fields = await fieldsOf(account, options);
  const kept = (await requireDetails(account, issue)).attachments.map(({ id }) => id);
  const attachments = options.attach && [...kept, ...(await uploadAll(account, options.attach))];
  await client.mutation(api.issues.edit, { ...fields, issue, title: options.title, attachments });
  for (const blocker of options.unblock ?? [])
    await client.mutation(api.issues.setBlocker, { ...scope, issue, blocker, blocked: false });
  for (const blocker of options.blockedBy ?? [])
    await client.mutation(api.issues.setBlocker, { ...scope, issue, blocker, blocked: true });
  await showChanged(account, issue, options);
}
