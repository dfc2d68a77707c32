import { join } from "node:path";
import type { IssueFolders } from "../folders";
import { initialise } from "../git/checkout";
import { guardedGit } from "../git/guarded";
import type { Mirror } from "../git/mirror";
import { writeJson } from "../json-file";
import type { Box } from "../sandbox/box";
import type { Archive } from "./archive";
import { unpackFiles } from "./tar";

/** Makes the checkout as it was. Its notes are written last, so a restore that is cut short starts over. */
export async function restoreWork(
  box: Box,
  folders: IssueFolders,
  mirror: Mirror,
  { manifest, pack, operation }: Archive,
): Promise<void> {
  await initialise(box, folders, mirror, { keepFiles: false });
  const git = guardedGit(box, folders);
  await git.run(["unpack-objects", "-q"], { input: pack });
  await git.run(["update-ref", "--stdin", "-z"], {
    input: manifest.refs.map(([name, sha]) => `update ${name}\0${sha}\0\0`).join(""),
  });
  await git.run(
    manifest.headRef ? ["symbolic-ref", "HEAD", manifest.headRef] : ["update-ref", "--no-deref", "HEAD", manifest.head],
  );

  // The files come from the snapshot, and the index is then put back to what was staged.
  await git.run(["read-tree", "--reset", "-u", manifest.files]);
  await git.run(["read-tree", "--reset", manifest.head]);
  await git.run(["update-index", "-z", "--index-info"], { input: Buffer.from(manifest.index, "latin1") });
  await unpackFiles(box, join(folders.checkout, ".git"), operation);
  writeJson(folders.notes, manifest.notes);
}
