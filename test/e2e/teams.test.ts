import { join } from "node:path";
import { expect, test } from "vitest";
import { createMachine } from "../support/machine";
import { ownWorld } from "../support/worlds";

test("a team is run from the command line, from an invitation to a removal", async () => {
  const world = await ownWorld({ host: "none", setUp: false });
  const laptop = createMachine(join(world.dir, "laptop"));
  const complaint = async (machine, ...args) => (await machine.attempt(...args)).stderr;

  expect(await complaint(world.machine, "invite", "--for", "Support")).toContain("only on this machine");
  await laptop.cli("login", (await world.json("invite", "--role", "Viewer")).url, "--name", "Teammate");
  expect(await world.json("invite", "list")).toMatchObject([{ note: "Support", role: "member" }]);
  await world.cli("invite", "revoke", "support");
  await world.cli("member", "role", "@teammate", "ADMIN");

  const { key } = await laptop.json("api-key", "create", "Nightly", "--role", "member");
  const script = createMachine(join(world.dir, "script"), { SLIPWAY_URL: world.url, SLIPWAY_API_KEY: key });
  expect(await script.cli("member", "list")).toMatch(/Teammate +admin/);
  expect(await complaint(script, "host", "code")).toContain("An API key cannot");
  expect(await world.cli("api-key", "list")).toMatch(/Nightly .* member +Teammate/);
  expect(await laptop.json("workspace", "create", "Side project")).toEqual({
    name: "Side project",
    slug: "side-project",
  });

  await world.cli("member", "remove", "Teammate");
  expect(await complaint(script, "member", "list")).toContain("does not accept");
  expect(await complaint(laptop, "member", "list")).toContain("no access");
  const [device] = await laptop.json("device", "list");
  await laptop.cli("device", "revoke", device.id.slice(0, 8));
  expect(await complaint(laptop, "device", "list")).toContain("not signed in");
});
