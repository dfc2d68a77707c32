import { homedir } from "node:os";
import { dirname, join, relative } from "node:path";
import type { Grants } from "../config";
import type { Box } from "./box";
import { isWithin } from "./paths";

/** Programs look for `~/.npmrc` and the like under HOME, so a granted path in the user's home appears in the run's. */
export async function linkIntoHome(box: Box, grants: Grants, home: string): Promise<void> {
  for (const path of [...grants.read, ...grants.write].filter((granted) => isWithin(granted, homedir()))) {
    const link = join(home, relative(homedir(), path));
    await box.shell('[ -e "$3" ] || [ -L "$3" ] || { mkdir -p "$2" && ln -s "$1" "$3"; }', path, dirname(link), link);
  }
}
