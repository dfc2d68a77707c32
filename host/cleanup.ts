import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { api } from "../convex/_generated/api";
import { LIMITS } from "../convex/domain/limits";
import { errorMessage } from "../convex/domain/refusal";
import { inspect } from "./checkpoint/inspect";
import { editLedger, readLedger } from "./checkpoint/ledger";
import type { HostFolders, IssueFolders } from "./folders";
import { guardedGit } from "./git/guarded";
import type { Host } from "./run/context";
import { issueBox } from "./sandbox/issue-box";
import { Turns } from "./waiting";

/** How long a finished issue keeps the session of an agent whose sessions do not travel in checkpoints. */
const SESSION_KEPT_MS = 30 * 24 * 60 * 60_000;
const RESCAN_MS = 60 * 60_000;

const hasExpired = (retiredAt: number): boolean => Date.now() - retiredAt > SESSION_KEPT_MS;

/** Whether a checkpoint has held all that the checkout holds now. It looks, since a person may have edited it. */
export async function isSaved(host: Host, folders: IssueFolders): Promise<boolean> {
  const ledger = readLedger(folders);
  if (!ledger?.saved) return false;
  const { confinement, mark } = host;
  const box = issueBox(folders, { confinement, mark, slipwayHome: host.folders.slipwayHome, objects: ledger.objects });
  const work = await inspect({ git: guardedGit(box, folders), folders }).catch(() => undefined);
  return work?.signature === ledger.saved;
}

/** Gone at once, however large. The next `Cleanup` deletes it. */
export function discard({ trash }: HostFolders, path: string): void {
  mkdirSync(trash, { recursive: true, mode: 0o700 });
  if (existsSync(path)) renameSync(path, join(trash, randomUUID()));
}

/** Removes the checkouts of finished issues, never one with unsaved work. */
export class Cleanup {
  private readonly jobs = new Turns();
  private readonly timer = setInterval(() => this.rescan(), RESCAN_MS);
  private subscriptions: (() => void)[] = [];
  /** Finished, but found to hold unsaved work. Each is looked at again after its next run. */
  private readonly kept = new Set<string>();
  private closed = false;

  constructor(private readonly host: Host) {
    this.rescan();
  }

  /** Watches the issues that have a checkout here. */
  rescan(ranIn?: IssueFolders): void {
    if (this.closed) return;
    if (ranIn) this.kept.delete(ranIn.root);
    const watched = new Map<string, IssueFolders>();
    for (const folders of this.host.folders.issues()) {
      const ledger = readLedger(folders);
      if (ledger?.retiredAt) {
        if (hasExpired(ledger.retiredAt)) this.schedule(folders);
      } else if (ledger && !this.kept.has(folders.root)) watched.set(ledger.transcriptId, folders);
    }

    const old = this.subscriptions.splice(0);
    const heard = (finished: string[]): void => {
      for (const folders of finished.flatMap((id) => watched.get(id) ?? [])) this.schedule(folders);
      for (const id of finished) watched.delete(id);
    };
    for (const ids = [...watched.keys()]; ids.length > 0; ) {
      const transcriptIds = ids.splice(0, LIMITS.pageSize);
      // A refusal is reported by the subscription to offers, which gets it too.
      this.subscriptions.push(this.host.backend.client.onUpdate(api.runs.finished, { transcriptIds }, heard, () => {}));
    }
    for (const unsubscribe of old) unsubscribe();
    this.run(() => this.emptyTrash());
  }

  close(): void {
    this.closed = true;
    clearInterval(this.timer);
    for (const unsubscribe of this.subscriptions) unsubscribe();
  }

  private run(job: () => Promise<void>): void {
    this.jobs.take(job).catch((error: unknown) => this.host.log(`Could not clean up: ${errorMessage(error)}`));
  }

  /** A folder that a run is using is left for the rescan that follows that run. */
  private schedule(folders: IssueFolders): void {
    this.run(async () => {
      if (this.closed || this.host.folderLocks.isTaken(folders.root)) return;
      await this.host.folderLocks.take(folders.root, () => this.retire(folders));
      await this.emptyTrash();
    });
  }

  private async retire(folders: IssueFolders): Promise<void> {
    const { host } = this;
    const ledger = readLedger(folders);
    if (!ledger || this.kept.has(folders.root)) return;
    if (ledger.retiredAt) {
      if (hasExpired(ledger.retiredAt)) discard(host.folders, folders.root);
    } else if (existsSync(folders.notes) && !(await isSaved(host, folders))) {
      this.kept.add(folders.root);
      host.log(`Keeping ${folders.checkout}: its issue is finished, but it holds work that no checkpoint has.`);
    } else if (ledger.sessionSaved) discard(host.folders, folders.root);
    else {
      rmSync(folders.notes, { force: true });
      for (const path of [folders.checkout, folders.attachments, folders.gitSettings]) discard(host.folders, path);
      editLedger(folders, { retiredAt: Date.now() });
    }
  }

  private async emptyTrash(): Promise<void> {
    const { trash } = this.host.folders;
    if (!existsSync(trash)) return;
    // Some package managers make their folders read-only.
    await execa("chmod", ["-R", "u+rwX", trash], { reject: false });
    await rm(trash, { recursive: true, force: true, maxRetries: 3 });
  }
}
