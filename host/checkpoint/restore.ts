import { join } from "node:path";
import type { IssueFolders } from "../folders";
import { initialise } from "../git/checkout";
import { guardedGit } from "../git/guarded";
import type { Mirror } from "../git/mirror";
import { writeJson } from "../json-file";
import type { Box } from "../sandbox/box";
import type { SavedWork } from "./archive";
import { unpackFiles } from "./tar";

/** Makes the checkout as it was. Its notes are written last, so a restore that is cut short starts over. */
export async function restoreWork(
  box: Box,
  folders: IssueFolders,
  mirror: Mirror,
  { layout, pack, operation }: SavedWork,
): Promise<void> {
  await initialise(box, folders, mirror, { keepFiles: false });
  const git = guardedGit(box, folders);
  await git.run(["unpack-objects", "-q"], { input: pack });
  await git.run(["update-ref", "--stdin", "-z"], {
    input: layout.refs.map(([name, sha]) => `update ${name}\0${sha}\0\0`).join(""),
  });
  await git.run(
    layout.headRef ? ["symbolic-ref", "HEAD", layout.headRef] : ["update-ref", "--no-deref", "HEAD", layout.head],
  );

  // The files come from the snapshot, and the index is then put back to what was staged.
  await git.run(["read-tree", "--reset", "-u", layout.files]);
  await git.run(["read-tree", "--reset", layout.head]);
  await git.run(["update-index", "-z", "--index-info"], { input: Buffer.from(layout.index, "latin1") });
  await unpackFiles(box, join(folders.checkout, ".git"), operation);
  writeJson(folders.notes, layout.notes);
}
