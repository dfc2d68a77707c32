import { scriptFor, submitVerdict } from "../support/agent";
import { audit } from "./audit";
import { expect, test } from "./fixtures";
import { button, region, said, status } from "./pages";

test.use({ worldOptions: { host: "asking" } });

test("with no sandbox, the host's owner sees the exact command and alone may allow or deny it", async ({
  owner,
  team,
  world,
}) => {
  const teammate = await team.join("Teammate", "member");
  await expect(teammate.getByText("No host takes your issues")).toBeVisible();
  const key = await world.startIssue([
    { run: "echo $((6 * 7)) # \u202eharmless", ask: true },
    { run: "echo second", ask: true },
  ]);
  for (const page of [owner, teammate]) await team.open(page, key);
  const requests = (page) => page.getByRole("article", { name: "Permission request" });

  await expect(status(owner)).toContainText("The agent asks for permission.");
  await expect(requests(owner).locator("pre")).toContainText(String.raw`echo $((6 * 7)) # \u{202e}harmless`);
  await expect(requests(teammate)).toContainText("only its owner can answer");
  await expect(requests(teammate).getByRole("button")).toHaveCount(0);

  await button(owner, "Allow").click();
  await expect(requests(teammate).first()).toContainText("Owner answered: Allow");
  await world.waitForText(key, "42");
  await button(requests(owner).nth(1), "Deny").click();
  await expect(said(owner, "denied")).toBeVisible();
});

test("a reviewer's permission request, which is not in the chat, is put at the top of the page", async ({
  owner,
  team,
}) => {
  const body = scriptFor(
    "plan-reviewer",
    { run: "echo checking", ask: true },
    submitVerdict("commented", "Yours to decide."),
  );
  const automation = { planFirst: true, agentApprovesPlans: true };
  await team.open(owner, await team.createIssue({ title: "Ask to review", body, automation, todo: true }));
  const request = region(owner, "From the reviewer");
  await expect(request).toContainText("echo checking");
  await audit(owner, "reviewer's request");
  await button(request, "Allow").click();
  await expect(status(owner)).toContainText("left the decision to a person");
  await button(owner, "Read the plan").click();
  await expect(owner.getByRole("article", { name: "Automatic review" })).toContainText(/Commented.*Yours to decide/);
});
