import { homedir } from "node:os";
import { dirname, join, relative } from "node:path";
import { execa } from "execa";
import type { Grants } from "../config";
import type { Box } from "./box";
import { isWithin } from "./paths";

/** Programs look for `~/.npmrc` and the like under HOME, so a granted path in the user's home appears in the run's. */
export async function linkIntoHome(box: Box, grants: Grants, home: string): Promise<void> {
  for (const path of [...grants.read, ...grants.write].filter((granted) => isWithin(granted, homedir()))) {
    const link = join(home, relative(homedir(), path));
    const script = '[ -e "$2" ] || [ -L "$2" ] || { mkdir -p "$1" && ln -s "$0" "$2"; }';
    const { file, args, options } = box.prepare(["/bin/sh", "-c", script, path, dirname(link), link]);
    await execa(file, args, { ...options, extendEnv: false });
  }
}
