import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { ConvexHttpClient } from "convex/browser";
import { api } from "../../convex/_generated/api";
import { startClerk } from "../support/clerk";
import { createMachine, type Machine } from "../support/machine";
import { startWorld, type World } from "../support/world";
import { audit } from "./audit";
import { button, column, field, giveFile } from "./pages";

let clerk: Awaited<ReturnType<typeof startClerk>>;
let world: World;
let laptop: Machine;
test.beforeAll(async () => {
  clerk = await startClerk();
  world = await startWorld({ host: "none", env: clerk.env });
  laptop = createMachine(join(world.dir, "laptop"));
});
test.afterAll(async () => {
  await laptop?.stopAll();
  await world?.close();
  clerk.close();
});

test("the server takes the issuer's tokens, for its own audience only, and they open nothing by themselves", async () => {
  const client = new ConvexHttpClient(world.url, { skipConvexDeploymentUrlCheck: true, logger: false });
  client.setAuth(await clerk.token("Stranger"));
  expect(await client.query(api.auth.isKnown, {})).toBe(false);
  await expect(client.query(api.projects.list, world.scope)).rejects.toMatchObject({ data: { code: "signed-out" } });
  client.setAuth(await clerk.token("Stranger", "another-app"));
  await expect(client.query(api.auth.isKnown, {})).rejects.toThrow(/Unauthenticated/);
});

test("an owner and a teammate sign in with Clerk, and the teammate's command line and host work", async ({
  browser,
}) => {
  const [owner, teammate] = [await browser.newPage(), await browser.newPage()];
  const returns = await clerk.serve(owner.context(), "Founder");
  await clerk.serve(teammate.context(), "Teammate");

  await owner.goto(world.signInUrl);
  await button(owner, "Sign in").click();
  await button(owner, "Continue").click();
  await expect(column(owner, "Draft")).toBeVisible();
  expect(returns).toEqual([`${world.url}/sign-in`]);

  await teammate.goto(world.url);
  await button(teammate, "Sign in").click();
  await expect(teammate.getByText("You are signed in as teammate@example.com.")).toBeVisible();
  await audit(teammate, "uninvited");
  await teammate.goto((await world.json("invite")).url);
  await expect(field(teammate, "Your name")).toHaveValue("Teammate");
  await button(teammate, "Join").click();

  await button(teammate, "New issue").click();
  const uploaded = teammate.waitForResponse((response) => response.url().includes("name=notes.txt"));
  await giveFile(field(teammate, "Description"), "paste", { name: "notes.txt", type: "text/plain", text: "Notes" });
  expect((await uploaded).status()).toBe(200);

  await teammate.goto(`${world.url}/w/${world.slug}/settings/profile`);
  await button(teammate, "Make a sign-in link").click();
  await laptop.cli("login", await field(teammate, "Sign-in link").inputValue());
  await expect(teammate.getByRole("list", { name: "Devices" })).toContainText("Command line on");
  await laptop.cli("host", "connect", world.url, (await laptop.json("host", "code")).code);
  await laptop.daemon("host", "run", "--trust-agents");
  await expect(owner.getByRole("link", { name: "1 host online" })).toBeVisible();

  await button(teammate, "Sign out").click();
  await expect(button(teammate, "Sign in")).toBeVisible();
  for (const page of [owner, teammate]) await page.close();
});
