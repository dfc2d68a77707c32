import type { Command } from "commander";
import { api } from "../../convex/_generated/api";
import { parseManualStatus } from "../../convex/domain/status";
import { type Account, signIn } from "../account";
import { textOrStdin } from "../input";
import { JSON_FLAG, type JsonOption } from "../output";
import { ATTACH_FLAG, uploadAll } from "./attach";
import { requireDetails, showChanged } from "./view";
import { type AgentOptions, withAgentOptions } from "./write";

type Options = JsonOption & AgentOptions & { attach?: string[] };

interface Request extends Account {
  /** The arguments that name the issue. */
  target: Account["scope"] & { issue: string };
  /** The rest of the command line, which people often leave unquoted. */
  words: string;
  options: Options;
}

export function defineControls(parent: Command): void {
  const control = (usage: string, description: string, act: (request: Request) => Promise<unknown>): Command => {
    const command = parent
      .command(usage)
      .description(description)
      // Text may begin with a dash, as a list does.
      .allowUnknownOption()
      .option(...JSON_FLAG);
    return command.action(async () => {
      const mistyped = command.args.find((word) => /^--?[a-z][\w-]*(=\S*)?$/i.test(word));
      if (mistyped) throw new Error(`There is no option ${mistyped}. If it is part of the text, quote the whole text.`);
      const [issue = "", ...rest] = command.args;
      const [account, options] = [await signIn(), command.opts<Options>()];
      await act({ ...account, target: { ...account.scope, issue }, words: await textOrStdin(rest.join(" ")), options });
      await showChanged(account, issue, options);
    });
  };

  control("move <id> <status...>", "move an issue: todo starts it", ({ client, target, words }) =>
    client.mutation(api.issues.move, { ...target, to: parseManualStatus(words) }),
  );
  control("send <id> <text...>", "send the agent a message; - reads standard input", async (request) => {
    const attachments = await uploadAll(request, request.options.attach);
    await request.client.mutation(api.conversation.send, { ...request.target, text: request.words, attachments });
  }).option(...ATTACH_FLAG);
  control("answer <id> <text...>", "answer the agent's question, or allow or deny its request", async (request) => {
    const { key, questions } = await requireDetails(request, request.target.issue);
    if (!questions[0]) throw new Error(`The agent on ${key} is not asking anything.`);
    await request.client.mutation(api.conversation.answer, {
      ...request.scope,
      questionId: questions[0]._id,
      text: request.words,
    });
  });
  control(
    "stop <id>",
    "end the run, keeping its work unpublished, and suspend automatic follow-ups",
    ({ client, target }) => client.mutation(api.issues.stop, target),
  );
  control("resume <id>", "after a stop, let CI, reviews and comments reach the agent again", ({ client, target }) =>
    client.mutation(api.issues.resume, target),
  );
  withAgentOptions(
    control(
      "retry <id>",
      "run again, or resume a held issue now",
      ({ client, target, options: { agent, model, effort } }) =>
        client.mutation(api.issues.retry, { ...target, agent, model, effort }),
    ),
  );
  control("publish <id>", "push unpublished work and open its pull request", ({ client, target }) =>
    client.mutation(api.issues.publish, target),
  );
  control("reset <id>", "start over from the issue's text, on a new branch", ({ client, target }) =>
    client.mutation(api.issues.reset, target),
  );
}
