import { existsSync, mkdirSync } from "node:fs";
import { api } from "../../convex/_generated/api";
import { repositoryName } from "../../convex/domain/repository";
import { editLedger, readLedger } from "../checkpoint/ledger";
import { grantsFor, type HostConfig } from "../config";
import { Checkout } from "../git/checkout";
import { hostIdentity } from "../git/sign";
import type { Box } from "../sandbox/box";
import { cacheVariables, credentialsAmong, hostVariables } from "../sandbox/environment";
import { linkIntoHome } from "../sandbox/home-links";
import { issueBox } from "../sandbox/issue-box";
import type { Run } from "./context";
import { withProgress } from "./progress";
import { keepIfCurrent, restoreCheckpoint } from "./take-over";

export interface Workplace {
  checkout: Checkout;
  /** For the host's own commands, with no secret and no grant. */
  bare: Box;
  /** For the set-up script and the agent. */
  box: Box;
  signs: boolean;
  /** The agent's earlier session may be here. */
  hasSession: boolean;
  /** The checkout has just come from a checkpoint. */
  restored: boolean;
}

/** Brings the mirror up to date, and opens the issue's checkout, from its checkpoint if need be, and the box around it. */
export async function prepareWorkplace(run: Run, config: HostConfig): Promise<Workplace> {
  const { host, order, folders } = run;
  const mirror = host.mirrorOf(run.repositoryUrl);
  const [remote, identity, secrets] = await Promise.all([
    withProgress(run, `Fetch ${repositoryName(order.project.repository)}`, async (onProgress) =>
      mirror.sync(await run.remote(), order.baseBranch, order.branch, { signal: run.signal, onProgress }),
    ),
    hostIdentity(mirror.git),
    order.hasSecrets ? run.wait(host.backend.act(api.secrets.forRun, order.lease, run.signal)) : [],
  ]);

  const current = await keepIfCurrent(run);
  const objects = [...new Set([...(readLedger(folders)?.objects ?? []), mirror.objects])];
  const mark = `${host.mark}${order.lease.runId}/${order.lease.fence}/`;
  const bare = issueBox(folders, {
    confinement: host.confinement,
    slipwayHome: host.folders.slipwayHome,
    mark,
    objects,
  }).with({
    env: {
      GIT_AUTHOR_NAME: order.author.name,
      GIT_AUTHOR_EMAIL: order.author.email,
      GIT_COMMITTER_NAME: identity.name || order.author.name,
      GIT_COMMITTER_EMAIL: identity.email || order.author.email,
    },
  });
  editLedger(folders, { transcriptId: order.transcriptId, objects, retiredAt: undefined });
  const checkpoint = existsSync(folders.notes) ? null : order.checkpoint;
  const restoredSession = checkpoint && (await restoreCheckpoint(run, bare, mirror, checkpoint));
  const checkout = await Checkout.open(bare, folders, mirror, remote, order.branch);

  const caches = host.folders.caches(order.project.key, run.repositoryUrl);
  for (const folder of [folders.attachments, caches]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  const grants = grantsFor(config, order.project.key);
  const granted = hostVariables(grants.env);
  run.hide([...secrets.map(({ value }) => value), ...credentialsAmong(granted)]);
  await linkIntoHome(bare, grants, folders.home);
  const noHooks = { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "core.hooksPath", GIT_CONFIG_VALUE_0: "/dev/null" };
  const box = bare.with({
    read: [folders.attachments, ...grants.read],
    write: [caches, ...grants.write],
    env: {
      ...cacheVariables(caches),
      ...Object.fromEntries(secrets.map(({ name, value }) => [name, value])),
      ...granted,
      ...(host.confinement.kind === "asking" && noHooks),
      GIT_EDITOR: "true",
      GIT_LFS_SKIP_SMUDGE: "1",
    },
  });
  return {
    checkout,
    bare,
    box,
    signs: identity.signs,
    hasSession: current || restoredSession === true,
    restored: checkpoint !== null,
  };
}
