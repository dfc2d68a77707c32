import { existsSync, mkdirSync, renameSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { errorMessage } from "../../convex/domain/refusal";
import { type Archive, openArchive } from "../checkpoint/archive";
import { editLedger, readLedger } from "../checkpoint/ledger";
import { restoreWork } from "../checkpoint/restore";
import { unpackFiles } from "../checkpoint/tar";
import { isSaved } from "../cleanup";
import { discard } from "../folders";
import type { Mirror } from "../git/mirror";
import type { Box } from "../sandbox/box";
import type { Order, Run } from "./context";

type Checkpoint = NonNullable<Order["checkpoint"]>;

/**
 * Resolves to whether this host's folder for the issue carries on from the latest checkpoint. One that another host has
 * overtaken is moved out of the way, and deleted only if a checkpoint once held all of it.
 */
export async function keepIfCurrent(run: Run): Promise<boolean> {
  const { host, folders, order } = run;
  const ledger = readLedger(folders);
  if (!ledger) return false;
  if (!order.checkpoint || order.checkpoint.own || order.checkpoint.id === ledger.restored) return true;
  if (!existsSync(folders.notes) || (await isSaved(host, folders))) discard(host.folders, folders.root);
  else {
    const kept = `${folders.root}.kept-${Date.now()}`;
    renameSync(folders.root, kept);
    run.transcript.notice(
      `Another host has carried on since this one had the issue. What this one had not saved is kept on it, in ${kept}.`,
    );
  }
  return false;
}

/**
 * Brings back what this host lacks of the checkpoint: the session, and the work unless a planner is to run. Resolves to
 * all that the checkpoint holds.
 */
export async function restoreCheckpoint(run: Run, box: Box, mirror: Mirror, checkpoint: Checkpoint): Promise<Archive> {
  const { folders, order } = run;
  try {
    const [key, ...parts] = await Promise.all([
      run.wait(run.checkpointKey()),
      ...checkpoint.parts.map((id) => run.download(id)),
    ]);
    const archive = openArchive(Buffer.concat(parts), key);
    const { agent, ...session } = archive.session;
    if (agent === order.agent.name && archive.sessionFiles.length > 0 && !readLedger(folders)?.session) {
      mkdirSync(folders.agent(agent), { recursive: true, mode: 0o700 });
      await unpackFiles(box, folders.agent(agent), gunzipSync(archive.sessionFiles));
      editLedger(folders, { session });
    }
    if (archive.work && order.kind !== "plan") {
      await mirror.fetchCommit(await run.remote(), archive.work.layout.base, run.signal);
      await restoreWork(box, folders, mirror, archive.work);
      const missing = checkpoint.leftOut.length > 0 ? ` It does not hold: ${checkpoint.leftOut.join(", ")}` : "";
      run.transcript.notice(`Restored the work from its checkpoint.${missing}`);
    }
    editLedger(folders, { restored: checkpoint.id });
    return archive;
  } catch (error) {
    const remedy = "Retry, pin the issue to the host that last ran it, or Reset to start over.";
    throw new Error(`Could not restore the issue's checkpoint. ${errorMessage(error)}\n${remedy}`);
  }
}
