#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

// The build compiles everyday.js ahead, which saves a sixth of a command's time. Another version of Node ignores that.
const filename = join(__dirname, "everyday.js");
const script = new Script(readFileSync(filename, "utf8"), { filename, cachedData: readFileSync(`${filename}.cache`) });
script.runInThisContext()(require, (path: string) => import(path));
