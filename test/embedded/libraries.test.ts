import { createHmac } from "node:crypto";
import { ConvexReactClient } from "convex/react";
import { expect, onTestFinished, test } from "vitest";
import WebSocket from "ws";
import { bundle, eventually, start } from "./harness";

test("Octokit, its webhooks and zod work in actions", async () => {
  const functions = await bundle({
    "http.ts": `
      import { Webhooks } from "@octokit/webhooks";
      import { httpActionGeneric, httpRouter } from "convex/server";
      const http = httpRouter();
      const handler = httpActionGeneric(async (_, request) => {
        const valid = await new Webhooks({ secret: "secret" }).verify(await request.text(), request.headers.get("signature"));
        return Response.json({ valid }, { status: valid ? 200 : 401 });
      });
      http.route({ method: "POST", path: "/hook", handler });
      export default http;`,
    "github.ts": `
      import { Octokit } from "@octokit/core";
      import { z } from "zod";
      export const deliver = action((_, { signature }) =>
        new Octokit({ baseUrl: process.env.CONVEX_SITE_URL })
          .request("POST /hook", { n: 1, headers: { signature }, request: { signal: AbortSignal.timeout(20_000) } })
          .then(({ data }) => z.object({ valid: z.boolean() }).parse(data), (error) => error.status));`,
  });
  const { run } = await start({ functions });
  const sign = (secret) => `sha256=${createHmac("sha256", secret).update('{"n":1}').digest("hex")}`;
  expect(await run("github:deliver", { signature: sign("secret") })).toEqual({ valid: true });
  expect(await run("github:deliver", { signature: sign("other") })).toBe(401);
});

test("the React client reads its own write", async () => {
  const client = new ConvexReactClient((await start()).url, { webSocketConstructor: WebSocket, logger: false });
  onTestFinished(() => client.close());
  const count = client.watchQuery("db:count", {});
  count.onUpdate(() => {});
  await eventually(() => count.localQueryResult()).toBe(0);
  await client.mutation("db:fill", { count: 2 });
  expect(count.localQueryResult()).toBe(2);
});
