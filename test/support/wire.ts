import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

/** A TCP relay to a server on loopback, whose connections a test can cut. */
export async function startWire(url: string) {
  const sockets = new Set<Socket>();
  let cutAt: { pattern: string; done(): void } | undefined;
  const cut = () => {
    for (const socket of sockets) socket.destroy();
  };
  const server = createServer((near) => {
    const far = connect(Number(new URL(url).port), "127.0.0.1");
    for (const [socket, other] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(socket);
      socket
        .setNoDelay()
        .on("error", () => {})
        .on("close", () => sockets.delete(socket) && other.destroySoon());
    }
    near.pipe(far);
    far.on("data", (chunk) => {
      if (!cutAt || !chunk.includes(cutAt.pattern)) return void near.write(chunk);
      cutAt.done();
      cutAt = undefined;
      cut();
    });
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    cut,
    /** Loses the next thing that the server says with this text in it, and the connections with it. */
    loseReply: (pattern: string) => new Promise<void>((done) => (cutAt = { pattern, done })),
    close() {
      server.close();
      cut();
    },
  };
}
