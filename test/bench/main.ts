import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { now } from "./clock";
import { Report } from "./report";

// Measures the built product. docs/performance.md gives the method.

const USUAL = ["start", "live", "sync", "load", "board", "transcript", "dispatch"];
const LARGE = ["wire", "claude", "memory", "load", "board", "transcript"];
const ALL = [...new Set([...USUAL, ...LARGE])];

const flag = { type: "boolean" } as const;
const { values } = parseArgs({ options: { json: flag, large: flag, smoke: flag, only: { type: "string" } } });
const paths = values.only?.split(",").map((name) => name.trim()) ?? (values.smoke ? ALL : values.large ? LARGE : USUAL);
if (!paths.every((name) => ALL.includes(name))) {
  console.error(`--only takes some of these, with commas between: ${ALL.join(", ")}`);
  process.exit(1);
}

const scale = values.smoke ? 0.05 : values.large ? 10 : 1;
const some = (count: number) => Math.max(2, Math.round(count * Math.min(scale, 1)));
const report = new Report();
const cleanUps: (() => unknown)[] = [];

async function cleanUp() {
  while (cleanUps.length > 0) await Promise.resolve(cleanUps.pop()()).catch(console.error);
}
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => cleanUp().then(() => process.exit(1)));

for (const name of paths) {
  const start = now();
  try {
    const { measure } = await import(`./paths/${name}.ts`);
    await measure({ report, scale, some, defer: (step) => cleanUps.push(step) });
  } catch (error) {
    console.error(`${name} failed, so some of its figures are missing.`, error);
    process.exitCode = 1;
  }
  await cleanUp();
  console.error(`${name}: ${Math.round((now() - start) / 1000)} s`);
}

const machine = `${cpus().length} × ${cpus()[0].model}, Node ${process.version}, sizes × ${scale}`;
const output = values.json ? JSON.stringify(report.figures) : `\n${machine}\n\n${report}`;
process.stdout.write(`${output}\n`, () => process.exit());
