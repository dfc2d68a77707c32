import { generateKeyPairSync, randomBytes, randomUUID } from "node:crypto";
import { newSecret } from "../convex/domain/credential";
import { readJson, writeJson } from "../host/json-file";

/** Made on the first start. Without them, stored tokens and secrets cannot be opened. */
export interface ServerKeys {
  env: { SIGNING_KEY: string; JWKS: string; ENCRYPTION_KEY: string };
  ownerSecret: string;
  hostSecret: string;
}

export function loadKeys(path: string): ServerKeys {
  const stored = readJson<ServerKeys>(path);
  if (stored) return stored;
  const { privateKey, publicKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const label = { kid: randomUUID(), alg: "ES256", use: "sig" };
  const keys = {
    env: {
      SIGNING_KEY: JSON.stringify({ ...privateKey.export({ format: "jwk" }), ...label }),
      JWKS: JSON.stringify({ keys: [{ ...publicKey.export({ format: "jwk" }), ...label }] }),
      ENCRYPTION_KEY: randomBytes(32).toString("base64url"),
    },
    ownerSecret: newSecret(),
    hostSecret: newSecret(),
  };
  writeJson(path, keys);
  return keys;
}
