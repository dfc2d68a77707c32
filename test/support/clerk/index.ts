import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import type { BrowserContext } from "@playwright/test";
import { exportJWK, generateKeyPair, SignJWT } from "jose";

// A browser's requests for this host are answered by the test, and never leave it.
const FRONTEND_API = "clerk.localhost";
const SCRIPT = fileURLToPath(new URL("./script.js", import.meta.url));

/** Stands in for Clerk: a real OpenID issuer on loopback, and a script in place of the one that Clerk serves. */
export async function startClerk() {
  const { privateKey, publicKey } = await generateKeyPair("RS256");
  const keys = [{ ...(await exportJWK(publicKey)), kid: "key", alg: "RS256", use: "sig" }];
  const server = createServer(({ url }, response) => {
    response.writeHead(200, { "content-type": "application/json" });
    response.end(JSON.stringify(url === "/keys" ? { keys } : { issuer, jwks_uri: `${issuer}/keys` }));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  const token = (subject: string, audience = "convex") =>
    new SignJWT({ jti: crypto.randomUUID() })
      .setProtectedHeader({ alg: "RS256", kid: "key" })
      .setIssuer(issuer)
      .setSubject(subject)
      .setAudience(audience)
      .setIssuedAt()
      .setExpirationTime("10m")
      .sign(privateKey);

  return {
    env: { CLERK_PUBLISHABLE_KEY: `pk_test_${btoa(`${FRONTEND_API}$`)}`, CLERK_JWT_ISSUER_DOMAIN: issuer },
    token,
    /** Whoever signs in from this browser is `name`. Resolves to the list of addresses that Clerk is told to return to. */
    async serve(context: BrowserContext, name: string) {
      const returns: string[] = [];
      const headers = { "access-control-allow-origin": "*" };
      await context.route(`https://${FRONTEND_API}/**`, async (route) => {
        const { pathname, searchParams } = new URL(route.request().url());
        if (pathname.startsWith("/npm/")) return route.fulfill({ headers, path: SCRIPT });
        if (pathname === "/sign-in") returns.push(searchParams.get("to") ?? "");
        return route.fulfill({ headers, json: { name, token: await token(name) } });
      });
      return returns;
    },
    close: () => server.close().closeAllConnections(),
  };
}
