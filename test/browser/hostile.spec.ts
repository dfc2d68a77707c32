import { readFileSync } from "node:fs";
import { script } from "../support/agent";
import { expect, test } from "./fixtures";
import { button, field, openTab, said, transcript } from "./pages";

// The policy would stop much of this by itself. Without it, these tests show that the app does too.
test.use({ bypassCSP: true });

const RUN = "window.ran=true";

test("HTML, script links and remote images from a person or an agent neither run nor load", async ({
  owner,
  team,
  world,
}) => {
  const remote = `${world.url}/tracker.png`;
  const hostile = [
    `<script>${RUN}</script>`,
    `<img src="${remote}" onerror="${RUN}">`,
    `Inline <svg onload="${RUN}"></svg> and &lt;b&gt; <iframe src="${remote}"></iframe>`,
    `[first trap](javascript:${RUN}) [second trap](JaVa&#115;cript:${RUN}) [third trap](data:text/html,x)`,
    `\`\`\`html\n<img src="${remote}" onload="${RUN}">\n\`\`\``,
    `![pixel](${remote}) [safe](${world.url}/docs)`,
  ].join("\n\n");
  const requested = [];
  owner.on("request", (request) => requested.push(request.url()));

  const body = `${hostile}\n\n${script({ say: `${hostile}\n\nThe end` })}`;
  const key = await team.createIssue({ title: `<img src=x onerror="${RUN}">`, body, todo: true });
  await owner.getByRole("link", { name: "<img src=x" }).click();
  await expect(said(owner, "The end")).toBeVisible();
  await expect(said(owner, `<script>${RUN}</script>`)).toHaveCount(2);
  await expect(transcript(owner).locator(".hljs-name")).toHaveText(["img", "img"]);
  await expect(transcript(owner).locator(".markdown :is(script, img, iframe, svg:not(.lucide), b)")).toHaveCount(0);
  await expect(transcript(owner).locator(".markdown a")).toHaveText(["Image: pixel", "safe", "Image: pixel", "safe"]);

  await openTab(owner, "Description");
  await owner
    .getByRole("paragraph")
    .getByText("first trap")
    .click({ position: { x: 10, y: 10 } });
  expect(await owner.evaluate(() => window.ran)).toBeUndefined();
  expect(requested).not.toContain(remote);
  await team.cancel(key);
});

test("Markdown nested too deeply to parse is shown as plain text", async ({ owner, team }) => {
  const body = `${">".repeat(20_000)} deep`;
  await team.open(owner, await team.createIssue({ title: "Nested", body }));
  await expect(owner.getByRole("region", { name: "Description" }).getByRole("paragraph")).toHaveText(body);
});

test("a long title, right-to-left text and emoji stay inside a phone's screen", async ({ owner, team }) => {
  const text = `مرحبا بالعالم 👩‍👩‍👧‍👦 ${"W".repeat(150)}`;
  const key = await team.createIssue({ title: text, body: `${text}\n\n- ${text}\n\n\`${text}\`` });
  await owner.setViewportSize({ width: 375, height: 700 });
  await team.open(owner, key);
  const description = owner.getByRole("region", { name: "Description" });
  await expect(description.getByRole("paragraph").first()).toHaveCSS("direction", "rtl");
  for (const part of [description, field(owner, "Title"), owner.locator("html")]) {
    expect(await part.evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth)).toBe(0);
  }
  await expect(button(owner, "Start")).toBeInViewport({ ratio: 1 });
});

test("an uploaded page or SVG is only ever downloaded, and a picture is shown", async ({ owner, team }) => {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg"><script>${RUN}</script></svg>`;
  const files = [
    { name: "page.html", mimeType: "text/html", buffer: Buffer.from(`<script>${RUN}</script>`) },
    { name: "drawing.svg", mimeType: "image/svg+xml", buffer: Buffer.from(svg) },
  ];
  const picture = {
    name: "shot.png",
    mimeType: "image/png",
    buffer: await owner.screenshot({ clip: { x: 0, y: 0, width: 40, height: 30 } }),
  };
  await team.open(owner, await team.createIssue({ title: "Uploads", body: script({ say: "Ready" }), todo: true }));
  await expect(said(owner, "Ready")).toBeVisible();
  await owner.evaluate(() => {
    const create = URL.createObjectURL;
    window.blobTypes = new Set();
    URL.createObjectURL = (blob) => window.blobTypes.add(blob.type) && create(blob);
  });
  await owner.locator("input[type=file]").setInputFiles([...files, picture]);
  await field(owner, "Message").fill("See these");
  await button(owner, "Send").click();

  const message = owner.getByRole("article").filter({ hasText: "See these" });
  await expect(message.locator("img")).toHaveJSProperty("naturalWidth", 40);
  for (const { name, buffer } of files) {
    const [download] = await Promise.all([
      owner.waitForEvent("download"),
      message.getByRole("button", { name }).click(),
    ]);
    expect([download.suggestedFilename(), readFileSync(await download.path())]).toEqual([name, buffer]);
  }
  expect(await owner.evaluate(() => [...window.blobTypes].sort())).toEqual(["application/octet-stream", "image/png"]);
  expect(await owner.evaluate(() => window.ran)).toBeUndefined();
  expect(owner.context().pages()).toHaveLength(1);
});
