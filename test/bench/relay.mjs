// The least that a durable live server can do: it puts each message on disk, then sends it to the topic's listeners.
import { fdatasyncSync, openSync, writeSync } from "node:fs";
import { createServer } from "node:http";
import { WebSocketServer } from "ws";

const PAGE = `<!doctype html><p></p><script>
const socket = new WebSocket("ws://" + location.host + "/page");
socket.onopen = () => document.querySelector("p").append("Listening");
socket.onmessage = ({ data }) => document.body.append(data);
</script>`;

const log = openSync(process.argv[2], "a");
const listeners = new Map();
const waiting = [];

/** Messages that arrive together share one fsync. */
function commit() {
  const batch = waiting.splice(0);
  writeSync(log, JSON.stringify(batch));
  fdatasyncSync(log);
  for (const { topic, text } of batch) for (const socket of listeners.get(topic) ?? []) socket.send(text);
}

const server = createServer((_, response) => response.setHeader("content-type", "text/html").end(PAGE));
new WebSocketServer({ server }).on("connection", (socket, { url }) => {
  listeners.set(url, [...(listeners.get(url) ?? []), socket]);
  socket.on("error", () => {});
  socket.on("message", (data) => waiting.push(JSON.parse(data)) === 1 && setImmediate(commit));
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));
