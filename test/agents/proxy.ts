import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";

/** A proxy on loopback that forwards nothing, so that an agent reaches no server but the test's own. */
export async function startProxy() {
  const refused: string[] = [];
  /** By `host:port`, what takes a tunnel in that server's place. */
  const standIns = new Map<string, (socket: Duplex) => void>();
  const server = createServer((request, response) => {
    refused.push(request.url ?? "");
    response.writeHead(403).end();
  });
  server.on("connect", ({ url = "" }, socket) => {
    socket.on("error", () => socket.destroy());
    const standIn = standIns.get(url);
    if (standIn) {
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      standIn(socket);
    } else {
      refused.push(url);
      socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const direct = "127.0.0.1,localhost";
  return {
    refused,
    standIns,
    env: { HTTP_PROXY: url, HTTPS_PROXY: url, http_proxy: url, https_proxy: url, NO_PROXY: direct, no_proxy: direct },
    close: () => server.close().closeAllConnections(),
  };
}
