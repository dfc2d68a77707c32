import { existsSync, mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { IssueFolders } from "../folders";
import { Box } from "./box";
import type { Confinement } from "./confinement";
import { sharedEnvironment } from "./environment";
import { toolchain } from "./toolchain";

interface Setting {
  confinement: Confinement;
  slipwayHome: string;
  mark: string;
  /** The mirrors' objects, which the checkout borrows. */
  objects: string[];
}

/** The least that works in an issue's checkout: the toolchain, the checkout, and a scratch HOME. */
export function issueBox(folders: IssueFolders, { confinement, slipwayHome, mark, objects }: Setting): Box {
  for (const folder of [folders.checkout, folders.home]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  const scratch = join(folders.home, ".tmp");
  if (!existsSync(scratch)) mkdirSync(scratch);
  return new Box(confinement, folders.checkout, mark).with(toolchain(), sharedEnvironment(), {
    hide: [homedir(), slipwayHome],
    read: objects,
    write: [folders.checkout, folders.home],
    // Only bubblewrap can give a run a /tmp of its own.
    env: { HOME: folders.home, ...(process.platform !== "linux" && { TMPDIR: scratch }) },
  });
}
