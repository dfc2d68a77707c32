import { existsSync } from "node:fs";

// For a global install from git, npm runs the build without first installing what it needs. This says what to do.
if (!existsSync("node_modules/tsx")) {
  console.error(`Slipway cannot be built without its development dependencies.
In a checkout, run: npm ci
From a git URL, run: npm install -g "$(npm pack --silent GIT_URL)"`);
  process.exit(1);
}
