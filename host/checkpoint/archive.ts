import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import { z } from "zod";

const sha = z.string().regex(/^[0-9a-f]{40}$/);
const refName = z.string().regex(/^refs\/[^\0\s]+$/);

const zLayout = z.object({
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
    pullRequest: z.object({ title: z.string(), body: z.string() }).optional(),
  }),
});

const FORMAT = 1;

/** Another host wrote it, and its values become git's arguments, so it is checked on the way in. */
const zManifest = z.object({
  format: z.literal(FORMAT, "It was made by a newer Slipway. Upgrade this host."),
  layout: zLayout.optional(),
  session: z.object({ agent: z.string(), costUsd: z.number().optional(), task: z.string().optional() }),
});

export interface SavedWork {
  layout: z.infer<typeof zLayout>;
  pack: Buffer;
  /** A tar file of the state of a rebase or merge in progress. It may be empty. */
  operation: Buffer;
}

export interface Archive {
  /** An issue that has only been planned has none. */
  work?: SavedWork;
  session: z.infer<typeof zManifest>["session"];
  /** A gzipped tar file. It is empty for an agent whose sessions do not travel. */
  sessionFiles: Buffer;
}

const CIPHER = "aes-256-gcm";
const [NONCE_BYTES, TAG_BYTES, LENGTH_BYTES] = [12, 16, 4];

/** A nonce, four encrypted sections that each begin with their length, and the tag. */
export function sealArchive({ work, session, sessionFiles }: Archive, key: string): Buffer {
  const { layout, pack = Buffer.alloc(0), operation = Buffer.alloc(0) } = work ?? {};
  const manifest = { format: FORMAT, layout, session };
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, Buffer.from(key, "hex"), nonce);
  const sections = [Buffer.from(JSON.stringify(manifest)), pack, operation, sessionFiles].flatMap((section) => {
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
  const { layout, session } = manifest;
  const [pack, operation, sessionFiles] = [next(), next(), next()];
  return { work: layout && { layout, pack, operation }, session, sessionFiles };
}
