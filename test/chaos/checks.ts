import { REPOSITORY, type World } from "../support/world";

type Details = Awaited<ReturnType<World["view"]>>;

export function hasEnded({ status, runStatus }: Details): boolean {
  return runStatus !== "queued" && runStatus !== "running" && !["in-progress", "blocked", "testing"].includes(status);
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

/** All that is wrong with an issue that has ended. `tasks` are in its body and in the messages that were acknowledged. */
export async function faultsIn(world: World, issue: string, tasks: string[]): Promise<string[]> {
  const [{ status, reason, branch = "", pullRequests }, entries] = [
    await world.view(issue),
    await world.entries(issue),
  ];
  const onGitHub = world.github.pullRequests(REPOSITORY).filter(({ head }) => head.ref === branch);
  const gaveUp = status === "awaiting-human" && Boolean(reason);
  const faults = gaveUp && entries.every(({ type }) => type !== "text") ? [] : transcriptFaults(entries);
  if (onGitHub.length > 1 || pullRequests.length > 1) faults.push("it has two pull requests");
  if (!gaveUp && (onGitHub.length === 0 || status !== "ready-for-review")) faults.push(`it ended ${status}: ${reason}`);

  for (const task of tasks) {
    const messages = entries.filter((entry) => entry.type === "message" && entry.text.endsWith(task));
    if (messages.length !== 1) faults.push(`${task} is in the transcript ${messages.length} times`);
    else if (messages[0].delivery === "dropped") faults.push(`${task} was dropped`);
    else if (!gaveUp && onGitHub.length > 0 && world.github.readFile(REPOSITORY, branch, task) === undefined) {
      faults.push(`${task} was lost: the pull request lacks its file`);
    }
  }
  return faults;
}

/** From the list of hosts, with the runs that each holds. */
export function heldTwice(hosts: { runs: { key: string }[] }[]): string[] {
  const held = hosts.flatMap(({ runs }) => runs.map(({ key }) => key));
  return held.filter((key, index) => held.indexOf(key) !== index);
}
