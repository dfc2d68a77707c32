import { once } from "node:events";
import { createServer } from "node:http";
import { exportJWK, generateKeyPair } from "jose";
import { expect, onTestFinished, test, vi } from "vitest";
import { bundle, start, token } from "./harness";

/** An OpenID provider on loopback, and a backend that trusts it. */
async function withProvider() {
  const provider = { requests: [], keys: [], down: false, claimedIssuer: undefined };
  const server = createServer(({ url }, response) => {
    provider.requests.push(url);
    const discovery = { issuer: provider.claimedIssuer ?? issuer, jwks_uri: `${issuer}/keys` };
    response.writeHead(provider.down ? 503 : 200, { "content-type": "application/json" });
    response.end(JSON.stringify(url === "/keys" ? { keys: provider.keys } : discovery));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const { url } = await start({
    functions: await bundle({
      "auth.config.ts": `export default { providers: [{ domain: "${issuer}/", applicationID: "app" }] };`,
      "me.ts": "export default query(({ auth }) => auth.getUserIdentity());",
    }),
  });

  /** Publishes a key, and returns a function that asks who a token signed with it belongs to. */
  async function addKey(kid, alg = "EdDSA") {
    const { privateKey: key, publicKey } = await generateKeyPair(alg);
    provider.keys.push({ ...(await exportJWK(publicKey)), kid });
    return async (claims = {}) => {
      const authorization = `Bearer ${await token({ iss: issuer, ...claims }, { key, header: { alg, kid } })}`;
      const init = { method: "POST", headers: { authorization }, body: '{"path":"me"}' };
      return (await fetch(`${url}/api/query`, init)).json();
    };
  }
  return { provider, issuer, addKey };
}

test("a provider's keys are discovered once, and its standard claims get Convex's names", async () => {
  const { provider, issuer, addKey } = await withProvider();
  const whoami = await addKey("first", "RS256");
  const claims = { email_verified: true, picture: "p.png", org: { role: "admin" }, subject: "forged" };
  const [{ value }] = await Promise.all([whoami(claims), whoami(), whoami()]);
  expect(value).toEqual({
    tokenIdentifier: `${issuer}|owner`,
    issuer,
    subject: "owner",
    emailVerified: true,
    pictureUrl: "p.png",
    org: { role: "admin" },
  });
  expect(provider.requests).toEqual(["/.well-known/openid-configuration", "/keys"]);
});

test("a token with the wrong audience, times or algorithm is refused", async () => {
  const { addKey } = await withProvider();
  const [whoami, elliptic] = [await addKey("first"), await addKey("second", "ES256")];
  expect(await whoami({ aud: ["app"] })).toMatchObject({ status: "success" });
  for (const claims of [{ aud: "other" }, { aud: undefined }, { aud: ["app", "b"] }, { exp: 1 }, { iat: undefined }]) {
    expect(await whoami(claims)).toMatchObject({ code: "Unauthenticated" });
  }
  expect(await elliptic()).toMatchObject({ code: "Unauthenticated" });
});

test("an unknown key fetches the keys again, but not for each token", async () => {
  vi.setSystemTime(Date.now());
  onTestFinished(() => vi.useRealTimers());
  const { provider, addKey } = await withProvider();
  const [old, unpublished] = [await addKey("old"), await addKey("unpublished")];
  provider.keys.pop();
  expect(await old()).toMatchObject({ status: "success" });
  provider.keys.pop();
  const rotated = await addKey("new");
  vi.setSystemTime(Date.now() + 2000);
  expect(await rotated()).toMatchObject({ status: "success" });
  for (const whoami of [old, unpublished]) expect(await whoami()).toMatchObject({ code: "Unauthenticated" });
  expect(provider.requests.filter((path) => path === "/keys")).toHaveLength(2);
});

test("a discovery that fails says why, and is tried again", async () => {
  const { provider, addKey } = await withProvider();
  const whoami = await addKey("first");
  provider.down = true;
  expect((await whoami()).message).toContain("openid-configuration: it answered 503");
  Object.assign(provider, { down: false, claimedIssuer: "https://other.test" });
  expect((await whoami()).message).toContain("names another issuer");
  provider.claimedIssuer = undefined;
  expect(await whoami()).toMatchObject({ status: "success" });
});
