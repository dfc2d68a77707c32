import { test as base, expect } from "@playwright/test";
import { api } from "../../convex/_generated/api";
import { issuePath, signInPath } from "../../convex/domain/base/names";
import { button, field } from "./pages";
import { Worlds } from "./worlds";

export { expect };

export const test = base.extend({
  /**
   * A file that sets these gets a Slipway of its own. The others share one. They are not a worker's option, since
   * Playwright would start a new worker and a new Chromium for each file that sets them.
   */
  worldOptions: [undefined, { option: true }],

  worlds: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads what a fixture needs from this pattern.
    async ({}, use) => {
      const worlds = new Worlds();
      await use(worlds);
      await worlds.close();
    },
    { scope: "worker" },
  ],

  world: async ({ worlds, worldOptions }, use, { file }) => use(await worlds.forFile(file, worldOptions)),

  /** People and their browsers. A test fails if any page throws, or breaks the content security policy. */
  team: async ({ world, browser }, use) => {
    const [contexts, faults] = [[], []];
    const mutate = (name, args) => world.client.mutation(name, { ...world.scope, ...args });
    const boardUrl = `${world.url}/w/${world.slug}`;

    async function newBrowser(options = {}) {
      const context = await browser.newContext(options);
      contexts.push(context);
      context.on("weberror", (fault) => faults.push(fault.error().stack));
      context.on(
        "console",
        (message) => /Content Security Policy/i.test(message.text()) && faults.push(message.text()),
      );
      return context.newPage();
    }

    await use({
      boardUrl,
      mutate,
      newBrowser,
      createIssue: (fields) => mutate(api.issues.create, { project: "ENG", ...fields }),
      cancel: (issue) => mutate(api.issues.move, { issue, to: "cancelled" }),
      open: (page, key) => page.goto(world.url + issuePath(world.slug, key)),

      /** Resolves to the page of someone who has accepted an invitation in a browser of their own. */
      async join(name, role, options) {
        const page = await newBrowser(options);
        await page.goto(world.url + signInPath(await mutate(api.workspaces.invite, { role })));
        await field(page, "Your name").fill(name);
        await button(page, "Join").click();
        await expect(page).toHaveURL(boardUrl);
        return page;
      },
    });
    for (const context of contexts) await context.close();
    expect(faults).toEqual([]);
  },

  /** The owner's page, signed in and at the board. */
  owner: async ({ world, team }, use) => {
    await world.client.mutation(api.workspaces.editProfile, { name: "Owner" });
    const page = await team.newBrowser();
    await page.goto(world.url + signInPath(await world.client.mutation(api.auth.deviceCode, {})));
    await expect(page).toHaveURL(team.boardUrl);
    await use(page);
  },
});
