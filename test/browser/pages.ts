import { expect } from "@playwright/test";

export const region = (scope, name) => scope.getByRole("region", { name, exact: true });
export const column = (page, name) => region(page, name);
export const card = (scope, key) => scope.getByRole("article", { name: key, exact: true });
export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const field = (scope, name) => scope.getByRole("textbox", { name, exact: true });
export const transcript = (page) => page.getByRole("region", { name: "Transcript" });
export const status = (page) => page.getByRole("status", { name: "Status" });
export const details = (page) => page.getByRole("complementary", { name: "Details" });

/** What the agent wrote, as against the scripts that told it to, which are code blocks in people's messages. */
export const said = (page, text) => transcript(page).getByRole("paragraph").filter({ hasText: text });

export async function openTab(page, name) {
  await page.getByRole("navigation", { name: "Issue" }).getByRole("link", { name }).click();
}

/** Opens the menu whose label starts with `label`, and picks an item. */
export async function choose(page, label, item) {
  await page.getByRole("button", { name: new RegExp(`^${label}`) }).click();
  await page.getByRole("menu").getByText(item, { exact: true }).click();
}

/** Opens a chooser by its key, types until `choice` is the one marked, and takes it. */
export async function pick(page, key, typed, choice = typed) {
  await page.keyboard.press(key);
  await expect(page.getByRole("dialog").getByRole("combobox")).toBeFocused();
  await page.keyboard.type(typed);
  await expect(page.getByRole("option", { selected: true })).toContainText(choice);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("combobox", { name: /^(Find|Filter|\w+ of )/ })).toHaveCount(0);
}

/** Presses Tab until the control has the focus, which shows that a keyboard can reach it. */
export async function tabTo(page, control) {
  await expect(control).toBeVisible();
  for (let presses = 0; presses < 60; presses++) {
    if (await control.evaluate((element) => element === document.activeElement)) return;
    await page.keyboard.press("Tab");
  }
  await expect(control).toBeFocused();
}

export async function send(page, text) {
  await field(page, "Message").fill(text);
  await page.keyboard.press("Enter");
  await expect(field(page, "Message")).toHaveValue("");
}

/** Drags with the mouse, and leaves its button down. */
export async function dragOver(page, key, name) {
  await card(page, key).hover();
  await page.mouse.down();
  const { x, y, width } = await column(page, name).boundingBox();
  await page.mouse.move(x + width / 2, y + 120, { steps: 12 });
  await expectOver(page, name);
}

/** Waits for what a screen reader is told when a dragged card reaches a column. */
export async function expectOver(page, name) {
  await expect(page.locator("[aria-live]")).toContainText(`over ${name}.`);
}

/** Pastes or drops a file, which Playwright has no gesture for. */
export async function giveFile(target, gesture, file) {
  await target.evaluate(
    (element, [gesture, { name, type, text }]) => {
      const data = new DataTransfer();
      data.items.add(new File([text], name, { type }));
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      element.dispatchEvent(gesture === "paste" ? new ClipboardEvent("paste", init) : new DragEvent("drop", init));
    },
    [gesture, file],
  );
}
