import { resolve } from "node:path";
import { buildProduct, ROOT } from "./product";

await buildProduct(resolve(ROOT, process.argv[2] ?? "dist"));
