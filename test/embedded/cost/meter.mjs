import { subscribe } from "node:diagnostics_channel";
import { appendFileSync } from "node:fs";

// Loaded into the server with --import. It writes a line for each thing that Convex would bill as a call.
subscribe("embedded:call", ({ path, database }) => {
  const bytes = database ? database.bytesRead + database.bytesWritten : 0;
  appendFileSync(process.env.METER_FILE, `${JSON.stringify({ path: path.replace(".js:", ":"), bytes })}\n`);
});
