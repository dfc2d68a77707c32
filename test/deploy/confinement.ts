import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Keeps the official CLI to one address, and records what it was asked. CI=1 turns off its crash reporting. */
export function confineConvexCli(dir: string, address = "") {
  const file = join(dir, "convex-cli.jsonl");
  writeFileSync(file, "");
  const facts = (name: string) =>
    readFileSync(file, "utf8")
      .split("\n")
      .flatMap((line) => (line && name in JSON.parse(line) ? [JSON.parse(line)[name]] : []));
  const preload = `--require ${JSON.stringify(join(import.meta.dirname, "confine.cjs"))}`;
  return {
    env: { CI: "1", NODE_OPTIONS: preload, RECORD_FILE: file, STUB_ADDRESS: address },
    commands: () => facts("args").map((args) => args.join(" ")),
    connections: () => [...new Set(facts("address"))],
  };
}
