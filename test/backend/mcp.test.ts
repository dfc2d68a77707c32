import { expect, it } from "vitest";
import { answer } from "../../convex/mcp/protocol.mcp";
import { team } from "./fixture";

it("takes no other workspace's issue for the one here that has its id", async () => {
  const { owner, workspaceId } = await team({ connected: false, host: null });
  const session = { client: owner.client, scope: { workspaceId }, slug: "team", publicUrl: "" };
  async function use(name, input) {
    const message = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: input } };
    return (await answer(JSON.stringify(message), async () => session)).result.content[0].text;
  }
  const [blocker, issue] = [await owner.create(), await owner.create()];
  const [here, elsewhere] = ["team", "other"].map((slug) => `https://slipway.example/w/${slug}/issues/${blocker}`);
  await use("edit_issue", { issue, blockedBy: [here] });
  for (const [name, input] of [
    ["get_issue", { issue: elsewhere }],
    ["wait_for_issues", { issues: [elsewhere] }],
    ["create_issue", { project: "ENG", title: "Later", blockedBy: [elsewhere] }],
    ["edit_issue", { issue, blockedBy: [elsewhere] }],
    ["edit_issue", { issue, unblock: [elsewhere] }],
  ]) {
    expect(await use(name, input)).toContain("is in the workspace other");
  }
  expect((await owner.view(issue)).blockedBy).toMatchObject([{ key: blocker }]);
});
