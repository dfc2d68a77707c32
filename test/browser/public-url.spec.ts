import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { createMachine } from "../support/machine";
import { button, field } from "./pages";

// It is only shown. A world would connect to it, so this test starts its own server.
const PUBLIC_URL = "https://board.localhost";

test("a browser on loopback hands out the server's public address", async ({ page }) => {
  const dir = mkdtempSync(join(tmpdir(), "slipway-test-"));
  const machine = createMachine(dir);
  try {
    const server = await machine.daemon("start", "--json", "--port", "0", "--no-host", "--public-url", PUBLIC_URL);
    const { url, slug } = JSON.parse(readFileSync(join(machine.env.SLIPWAY_HOME, "login.json"), "utf8"));
    await page.goto(JSON.parse(server.seen.stdout).signInUrl.replace(PUBLIC_URL, url));
    await expect(page).toHaveURL(`${url}/w/${slug}`);
    await page.getByRole("link", { name: "Settings" }).click();
    for (const [section, action, label, start] of [
      ["Hosts", "Make a command", "Command", `slipway host connect ${PUBLIC_URL} `],
      ["Members", "Make an invitation link", "Invitation link", `${PUBLIC_URL}/sign-in#`],
      ["Profile", "Make a sign-in link", "Sign-in link", `${PUBLIC_URL}/sign-in#`],
    ]) {
      await page.getByRole("link", { name: section, exact: true }).click();
      await button(page, action).click();
      await expect(field(page, label)).toHaveValue(new RegExp(`^${start}`));
      await expect(page.getByText("works only on this machine")).toHaveCount(0);
    }
  } finally {
    await machine.stopAll();
    rmSync(dir, { recursive: true, force: true });
  }
});
