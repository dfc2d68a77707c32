#!/usr/bin/env node
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";
import { codeCacheOf } from "./code-cache";

// The build compiles everyday.js ahead for the Node that ran it, which saves a sixth of a command's time.
const filename = join(__dirname, "everyday.js");
const cache = codeCacheOf(filename);
const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
const script = new Script(readFileSync(filename, "utf8"), { filename, cachedData });
script.runInThisContext()(require, (path: string) => import(path));
