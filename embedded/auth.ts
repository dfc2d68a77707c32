import type { AuthConfig } from "convex/server";
import type { JSONValue } from "convex/values";
import type { JWTVerifyGetKey } from "jose";
import { unsupported } from "./errors";
import { isObject, type JsonObject } from "./values/json";

export interface Identity {
  /** What `getUserIdentity()` returns, as JSON. It stays the same when a token is renewed. */
  json: string;
  expiresAt: number;
}

type Provider = Extract<AuthConfig["providers"][number], { type: "customJwt" }>;

const CLOCK_TOLERANCE_S = 5;
const REGISTERED_CLAIMS = new Set(["iss", "sub", "aud", "exp", "nbf", "iat", "jti"]);

/** Verifies tokens against the providers of auth.config.ts. */
export class Auth {
  readonly providers: Provider[];
  private readonly keySets = new Map<Provider, JWTVerifyGetKey>();

  constructor(config: AuthConfig | undefined) {
    this.providers = (config?.providers ?? []).map((provider) => {
      if (!("type" in provider)) throw unsupported(`OIDC providers (${provider.domain})`);
      if (!["RS256", "ES256"].includes(provider.algorithm) || !URL.canParse(provider.jwks)) {
        throw new Error(`The provider for ${provider.issuer} needs RS256 or ES256, and a URL or data URI as "jwks".`);
      }
      return provider;
    });
  }

  /** Rejects with the reason if the token is not good. */
  async verify(token: string): Promise<Identity> {
    const [{ decodeJwt }, { jwtVerify }] = await Promise.all([import("jose/jwt/decode"), import("jose/jwt/verify")]);
    const issuer = String(decodeJwt(token).iss);
    const provider = this.providers.find((candidate) => normalize(candidate.issuer) === normalize(issuer));
    if (!provider) throw new Error("No auth provider matches the token's issuer.");

    const { payload, protectedHeader } = await jwtVerify(token, await this.keySet(provider), {
      algorithms: [provider.algorithm],
      audience: provider.applicationID,
      clockTolerance: CLOCK_TOLERANCE_S,
    });
    const { sub: subject, exp } = payload;
    if (!protectedHeader.kid || typeof subject !== "string" || exp === undefined) {
      throw new Error('The token needs a "kid" header and "sub" and "exp" claims.');
    }
    const claims = Object.entries(payload as JsonObject).filter(([name]) => !REGISTERED_CLAIMS.has(name));
    const user = { ...Object.fromEntries(flatten(claims)), tokenIdentifier: `${issuer}|${subject}`, issuer, subject };
    return { json: JSON.stringify(user), expiresAt: (exp + CLOCK_TOLERANCE_S) * 1000 };
  }

  private async keySet(provider: Provider): Promise<JWTVerifyGetKey> {
    const keySet = this.keySets.get(provider) ?? (await loadKeySet(provider.jwks));
    this.keySets.set(provider, keySet);
    return keySet;
  }
}

async function loadKeySet(jwks: string): Promise<JWTVerifyGetKey> {
  if (!jwks.startsWith("data:")) return (await import("jose/jwks/remote")).createRemoteJWKSet(new URL(jwks));
  const comma = jwks.indexOf(",");
  const encoding = jwks.slice(0, comma).endsWith(";base64") ? "base64" : "utf8";
  const json = Buffer.from(decodeURIComponent(jwks.slice(comma + 1)), encoding).toString();
  return (await import("jose/jwks/local")).createLocalJWKSet(JSON.parse(json));
}

function normalize(issuer: string): string {
  return (/^https?:\/\//.test(issuer) ? issuer : `https://${issuer}`).replace(/\/$/, "");
}

function flatten(claims: [string, JSONValue][], prefix = ""): [string, JSONValue][] {
  return claims.flatMap(([name, value]): [string, JSONValue][] =>
    isObject(value) ? flatten(Object.entries(value), `${prefix}${name}.`) : [[prefix + name, value]],
  );
}
