import { describe, expect, test } from "vitest";
import { script, scriptFor, submitPlan, submitVerdict } from "../support/agent";
import { commits, PAUSE } from "../support/world";
import { busyWorld } from "../support/worlds";

const world = busyWorld({ host: "trusted" });

const wait = (issue: string, ...args: string[]) => world.json("issue", "wait", issue, ...args);

describe.concurrent("from the command line, a person", () => {
  test("sends a plan back, edits and approves it, reads the findings, and merges", async () => {
    const repository = await world.addRepository("PLAN");
    await world.cli("project", "set", "PLAN", "plan-first=true", "auto-review=true", "merge-method=rebase");
    const finding = { path: "a.txt", line: 1, body: "Say more." };
    const body = [scriptFor("reviewer", submitVerdict("commented", "Thin.", [finding])), script(...commits("a.txt"))];
    const issue = await world.startIssue([], { project: "PLAN", body: body.join("\n") });

    expect(await wait(issue)).toMatchObject({ status: "planning", plan: { version: 1, state: "proposed" } });
    await world.cli("plan", "reject", issue, scriptFor("planner", submitPlan("Less.")));
    await wait(issue);
    expect(await world.cli("plan", "view", issue)).toBe("Less.");
    await world.machine.pipe("Less, and test it.", "plan", "edit", issue, "-");
    await expect(world.cli("plan", "approve", issue, "--version", "2")).rejects.toThrow("at version 3, not 2");
    await world.cli("plan", "approve", issue);
    expect(await world.cli("plan", "list", issue)).toMatch(/^3 +Owner +approved by Owner.*1 .*sent-back by Owner/s);

    const { pullRequests } = await wait(issue, "--for", "ready-for-review");
    expect(await world.json("review", "view", issue)).toMatchObject({ state: "commented", findings: [finding] });
    expect(await world.cli("review", "log", issue, "1")).toContain("submit_verdict");
    await expect(world.cli("issue", "merge", issue)).rejects.toThrow("cannot be merged yet");
    await expect(world.cli("issue", "approve", issue, "--commit", "0000000")).rejects.toThrow("another commit");
    await world.cli("issue", "approve", issue, "--commit", pullRequests[0].headSha.slice(0, 7).toUpperCase());

    await expect(world.cli("issue", "merge", issue)).rejects.toThrow(
      /#1 was not merged.*Rebase merges are not allowed/,
    );
    await world.cli("project", "set", "PLAN", "merge-method=");
    expect((await world.json("issue", "merge", issue, "--pr", "#1")).status).toBe("merged");
    expect(world.github.readFile(repository, "main", "a.txt")).toBe("a.txt");
  });

  test("retries a paused review, and then takes it over", async () => {
    await world.addRepository("MUTE", { automation: { autoReview: true } });
    const body = [scriptFor("reviewer", { say: "Hm." }), script(...commits("a.txt"))].join("\n");
    const issue = await world.startIssue([], { project: "MUTE", body });
    await wait(issue);
    expect(await world.cli("issue", "view", issue)).toMatch(/review +paused.*review retry MUTE-1.*review continue/s);
    await expect(world.cli("issue", "fresh-session", issue)).rejects.toThrow(/session/);
    await world.cli("review", "retry", issue);
    await wait(issue);
    expect(await world.json("review", "list", issue)).toMatchObject(
      [4, 3, 2, 1].map((number) => ({ number, state: "failed" })),
    );
    expect((await world.json("review", "continue", issue)).status).toBe("approved");
  });

  test("drains a project, whose next issue waits until it is resumed", async () => {
    await world.addRepository("CALM");
    const running = await world.startIssue([{ say: "Started." }, PAUSE], { project: "CALM" });
    await world.waitForText(running, "Started.");
    const drained = world.json("project", "drain", "calm");
    expect(await world.machine.attempt("project", "drain", "calm", "--timeout", "1")).toMatchObject({
      exitCode: 3,
      stdout: "CALM is paused. 1 run is under way.",
    });
    const next = await world.startIssue([], { project: "CALM" });
    await world.release(running);
    expect(await drained).toEqual({ paused: true, running: 0 });
    expect(await world.view(next)).toMatchObject({ status: "todo", reason: expect.stringContaining("paused") });
    await world.cli("project", "resume", "CALM");
    expect((await wait(next)).runStatus).toBe("completed");
  });
});
