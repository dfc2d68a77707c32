import { existsSync, mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { api } from "../../convex/_generated/api";
import { remoteUrl, repositoryName } from "../../convex/domain/repository";
import { grantsFor, type HostConfig } from "../config";
import { Checkout } from "../git/checkout";
import { hostIdentity } from "../git/sign";
import { Box } from "../sandbox/box";
import { cacheVariables, credentialsAmong, hostVariables, sharedEnvironment } from "../sandbox/environment";
import { linkIntoHome } from "../sandbox/home-links";
import { toolchain } from "../sandbox/toolchain";
import type { Run } from "./context";
import { withProgress } from "./progress";

export interface Workplace {
  checkout: Checkout;
  /** For the set-up script and the agent. */
  box: Box;
  signs: boolean;
}

/** Brings the mirror up to date, and opens the checkout and the box around it. */
export async function prepareWorkplace(run: Run, config: HostConfig): Promise<Workplace> {
  const { host, order, folders } = run;
  const url = remoteUrl(order.project.repository, process.env.GIT_REMOTE_BASE);
  const mirror = host.mirrorOf(url);
  const [remote, identity, secrets] = await Promise.all([
    withProgress(run, `Fetch ${repositoryName(order.project.repository)}`, (onProgress) =>
      mirror.sync(order.baseBranch, order.branch, { signal: run.signal, onProgress }),
    ),
    hostIdentity(mirror.git),
    order.hasSecrets ? run.wait(host.backend.client.action(api.secrets.forRun, order.lease)) : [],
  ]);

  const caches = host.folders.caches(order.project.key, url);
  const scratch = join(folders.home, ".tmp");
  for (const folder of [folders.checkout, folders.home, folders.attachments, caches])
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (!existsSync(scratch)) mkdirSync(scratch);
  const bare = new Box(
    host.confinement,
    folders.checkout,
    `${host.mark}${order.lease.runId}/${order.lease.fence}/`,
  ).with(toolchain(), sharedEnvironment(), {
    hide: [homedir(), host.folders.slipwayHome],
    read: [mirror.objects],
    write: [folders.checkout, folders.home],
    env: {
      HOME: folders.home,
      // Only bubblewrap can give a run a /tmp of its own.
      ...(process.platform !== "linux" && { TMPDIR: scratch }),
      GIT_AUTHOR_NAME: order.author.name,
      GIT_AUTHOR_EMAIL: order.author.email,
      GIT_COMMITTER_NAME: identity.name || order.author.name,
      GIT_COMMITTER_EMAIL: identity.email || order.author.email,
    },
  });
  const checkout = await Checkout.open(bare, folders, mirror, remote, order.branch);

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
  return { checkout, box, signs: identity.signs };
}
