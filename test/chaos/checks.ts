import { api } from "../../convex/_generated/api";
import { REPOSITORY, type World } from "../support/world";

type Details = Awaited<ReturnType<World["view"]>>;

/** Why Slipway has stopped and waits for a person, if it has. */
export function stoppedFor({ status, reason, plan, pullRequests }: Details): "review" | "run" | undefined {
  if (plan?.can.retryReview || pullRequests.some(({ can }) => can.retryReview)) return "review";
  return status === "awaiting-human" && reason ? "run" : undefined;
}

/** Each agent's words must count up from 1, and one agent must not speak again once another has begun. */
function transcriptFaults(entries: Awaited<ReturnType<World["entries"]>>): string[] {
  const words = entries.flatMap((entry) => (entry.type === "text" ? entry.text.trim().split(" ") : []));
  const counts = new Map<string, number>();
  let speaker = "";
  for (const word of words) {
    const [name, number] = word.split(":");
    if (name !== speaker && counts.has(name)) return [`two agents wrote at once, so two leases were live (at ${word})`];
    if (Number(number) !== (counts.get(name) ?? 0) + 1) return [`the transcript has a gap or a repeat (at ${word})`];
    counts.set(name, Number(number));
    speaker = name;
  }
  return words.length > 0 ? [] : ["the transcript has none of the agent's words"];
}

/** All that is wrong with a merged issue. `tasks` are in its body and in the messages that were acknowledged. */
export async function faultsIn(world: World, issue: string, tasks: string[]): Promise<string[]> {
  const [{ pullRequests }, entries, attempts] = await Promise.all([
    world.view(issue),
    world.entries(issue),
    world.client.query(api.reviews.list, { ...world.scope, issue }),
  ]);
  const faults = transcriptFaults(entries);
  for (const { branch, number, headSha } of pullRequests) {
    const onGitHub = world.github.pullRequests(REPOSITORY).filter(({ head }) => head.ref === branch);
    if (onGitHub.length > 1) faults.push("it has two pull requests");
    const verdicts = attempts.filter(({ subject, summary }) => subject.number === number && summary);
    if (!verdicts.some(({ subject, state }) => subject.sha === headSha && state === "approved")) {
      faults.push(`#${number} was merged with no approval of its head`);
    }
    const posted = world.github.reviews(REPOSITORY, number).length;
    if (posted !== verdicts.length)
      faults.push(`#${number} had ${verdicts.length} verdicts, and ${posted} were posted`);
  }

  for (const task of tasks) {
    const messages = entries.filter((entry) => entry.type === "message" && entry.text.endsWith(task));
    if (messages.length !== 1) faults.push(`${task} is in the transcript ${messages.length} times`);
    else if (messages[0].delivery === "dropped") faults.push(`${task} was dropped`);
    else if (world.github.readFile(REPOSITORY, "main", task) === undefined) {
      faults.push(`${task} was lost: the base lacks its file`);
    }
  }
  return faults;
}

/** From the list of hosts, with the runs that each holds. */
export function heldTwice(hosts: { runs: { key: string }[] }[]): string[] {
  const held = hosts.flatMap(({ runs }) => runs.map(({ key }) => key));
  return held.filter((key, index) => held.indexOf(key) !== index);
}
