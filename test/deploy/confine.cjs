// Preloaded into the Convex CLI: records where it connects, and refuses everywhere but the stub.
const { appendFileSync } = require("node:fs");
const { Socket } = require("node:net");

const { connect } = Socket.prototype;

Socket.prototype.connect = function (...args) {
  const [first, second] = args.flat();
  const { host, port } = typeof first === "object" ? first : { port: first, host: second };
  const address = `${host}:${port}`;
  appendFileSync(process.env.CONNECTIONS_FILE, `${address}\n`);
  if (address !== process.env.STUB_ADDRESS) throw new Error(`The test allows no connection to ${address}.`);
  return connect.apply(this, args);
};
