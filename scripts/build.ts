import { join } from "node:path";
import { buildProduct, ROOT } from "./product";

await buildProduct(process.argv[2] ?? join(ROOT, "dist"));
