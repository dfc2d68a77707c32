import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import { z } from "zod";

const sha = z.string().regex(/^[0-9a-f]{40}$/);
const refName = z.string().regex(/^refs\/[^\0\s]+$/);

/** Another host wrote it, and its values become git's arguments, so it is checked on the way in. */
const zManifest = z.object({
  format: z.literal(1, "It was made by a newer Slipway. Upgrade this host."),
  /** The pack holds everything but what this commit leads to. */
  base: sha,
  head: sha,
  /** The branch that HEAD is on, unless it is detached. */
  headRef: refName.optional(),
  /** A commit of the files as they were on disk. */
  files: sha,
  refs: z.array(z.tuple([refName, sha])),
  /** How the index differs from HEAD, conflicts included, as input for `update-index --index-info`. */
  index: z.string(),
  notes: z.object({
    branch: z.string(),
    seen: sha.optional(),
    foreign: sha.optional(),
    rest: z.string(),
    sessionCostUsd: z.number().optional(),
    pullRequest: z.object({ title: z.string(), body: z.string() }).optional(),
  }),
  /** The agent whose session it holds. */
  agent: z.string().optional(),
});

export interface Archive {
  manifest: z.infer<typeof zManifest>;
  pack: Buffer;
  /** Tar files: the state of a rebase or merge in progress, and the agent's session. Either may be empty. */
  operation: Buffer;
  session: Buffer;
}

const CIPHER = "aes-256-gcm";
const [NONCE_BYTES, TAG_BYTES, LENGTH_BYTES] = [12, 16, 4];

/** A nonce, four encrypted sections that each begin with their length, and the tag. */
export function sealArchive({ manifest, pack, operation, session }: Archive, key: string): Buffer {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, Buffer.from(key, "hex"), nonce);
  const sections = [Buffer.from(JSON.stringify(manifest)), pack, operation, session].flatMap((section) => {
    const length = Buffer.alloc(LENGTH_BYTES);
    length.writeUInt32BE(section.length);
    return [cipher.update(length), cipher.update(section)];
  });
  return Buffer.concat([nonce, ...sections, cipher.final(), cipher.getAuthTag()]);
}

export function openArchive(sealed: Buffer, key: string): Archive {
  let rest: Buffer;
  try {
    const decipher = createDecipheriv(CIPHER, Buffer.from(key, "hex"), sealed.subarray(0, NONCE_BYTES));
    decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
    rest = Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
  } catch {
    throw new Error("It is damaged, or the backend's ENCRYPTION_KEY has changed.");
  }
  const next = (): Buffer => {
    const section = rest.subarray(LENGTH_BYTES, LENGTH_BYTES + rest.readUInt32BE());
    rest = rest.subarray(LENGTH_BYTES + section.length);
    return section;
  };
  const { data: manifest, error } = zManifest.safeParse(JSON.parse(next().toString()));
  if (error) throw new Error(error.issues[0]?.message);
  return { manifest, pack: next(), operation: next(), session: next() };
}
