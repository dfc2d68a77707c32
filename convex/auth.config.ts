import type { AuthConfig } from "convex/server";
import { TOKEN_AUDIENCE, TOKEN_ISSUER } from "./domain/credential";

export default {
  providers: [
    {
      type: "customJwt",
      applicationID: TOKEN_AUDIENCE,
      issuer: TOKEN_ISSUER,
      jwks: `data:application/json;base64,${btoa(process.env.JWKS ?? "")}`,
      algorithm: "ES256",
    },
  ],
} satisfies AuthConfig;
