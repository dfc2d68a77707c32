import { httpRouter } from "convex/server";
import { FILES_PATH } from "./domain/files";
import { WEBHOOK_PATH } from "./domain/github";
import { download, preflight, upload } from "./files";
import { receive } from "./github/webhook";

const http = httpRouter();
http.route({ path: WEBHOOK_PATH, method: "POST", handler: receive });
http.route({ path: FILES_PATH, method: "POST", handler: upload });
http.route({ path: FILES_PATH, method: "OPTIONS", handler: preflight });
http.route({ pathPrefix: `${FILES_PATH}/`, method: "GET", handler: download });
http.route({ pathPrefix: `${FILES_PATH}/`, method: "OPTIONS", handler: preflight });

export default http;
