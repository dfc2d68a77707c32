// Reads `{ modules, env }` from standard input, evaluates each module with only Convex's globals, and prints the
// functions that they export. It is a program of its own because ES modules in `vm` need a flag.
import { AsyncLocalStorage } from "node:async_hooks";
import path from "node:path";
import { json } from "node:stream/consumers";
import { createContext, SourceTextModule } from "node:vm";

const WEB_GLOBALS = `
  AbortController AbortSignal Blob CryptoKey DOMException Event EventTarget File FormData Headers ReadableStream Request
  Response SubtleCrypto TextDecoder TextEncoder TransformStream URL URLSearchParams WritableStream atob btoa crypto
  performance structuredClone clearInterval clearTimeout`
  .trim()
  .split(/\s+/);

const { modules, env } = await json(process.stdin);

function forbidden(name) {
  return () => {
    throw new Error(`${name} was called while loading`);
  };
}

/** As in Convex, each module starts in a context of its own. */
async function load(entry) {
  const context = createContext({
    ...Object.fromEntries(WEB_GLOBALS.map((name) => [name, globalThis[name]])),
    ...Object.fromEntries(["fetch", "setTimeout", "setInterval"].map((name) => [name, forbidden(name)])),
    AsyncLocalStorage,
    process: { env },
  });
  const instances = new Map();
  function instantiate(identifier) {
    const source = modules.find((module) => module.path === identifier)?.source;
    if (source === undefined) throw new Error(`${identifier} is not in the bundle`);
    if (!instances.has(identifier)) instances.set(identifier, new SourceTextModule(source, { context, identifier }));
    return instances.get(identifier);
  }
  const module = instantiate(entry);
  await module.link((specifier, { identifier }) => instantiate(path.posix.join(identifier, "..", specifier)));
  await module.evaluate();
  return module.namespace;
}

const KINDS = { isQuery: "query", isMutation: "mutation", isAction: "action" };
const functions = {};
for (const { path: entry } of modules.filter((module) => !module.path.startsWith("_deps/"))) {
  for (const [name, exported] of Object.entries(await load(entry))) {
    const flag = typeof exported === "function" && Object.keys(KINDS).find((key) => exported[key] === true);
    if (!flag) continue;
    // These throw on a validator left undefined by an import cycle, which would fail a deployment.
    exported.exportArgs();
    exported.exportReturns();
    functions[`${entry}:${name}`] = KINDS[flag];
  }
}
console.log(JSON.stringify(functions));
