import { randomUUID } from "node:crypto";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { GIT_ENV } from "../support/github/bare-git";
import { prose } from "./prose";

const git = (args: string[], input = "") => execaSync("git", args, { env: GIT_ENV, extendEnv: false, input });
const data = (text: string) => `data ${text.length}\n${text}\n`;

function commit(repository: string, files: [path: string, text: string][], parent = "") {
  const header = `commit refs/heads/main\ncommitter Owner <owner@example.com> now\n${data("Change")}${parent}`;
  const changes = files.map(([path, text]) => `M 100644 inline ${path}\n${data(text)}`);
  git(["-C", repository, "fast-import", "--quiet", "--date-format=now"], header + changes.join(""));
}

export type Repository = ReturnType<typeof generateRepository>;

/** A bare repository on local disk, whose files are 1 kB each and fifty to a folder. */
export function generateRepository(dir: string, files: number) {
  const path = join(dir, `${randomUUID()}.git`);
  git(["init", "--bare", "--initial-branch=main", path]);
  commit(
    path,
    Array.from({ length: files }, (_, n) => [`src/${Math.floor(n / 50)}/${n}.txt`, `${n}\n${prose(n, 1000)}`]),
  );
  return {
    path,
    moveBase: () => commit(path, [["src/0/0.txt", randomUUID()]], "from refs/heads/main^0\n"),
    /** The same history at an address that no host has seen. */
    copy() {
      const copy = join(dir, `${randomUUID()}.git`);
      cpSync(path, copy, { recursive: true });
      return copy;
    },
  };
}
