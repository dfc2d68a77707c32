import { mkdirSync } from "node:fs";
import { api } from "../convex/_generated/api";
import type { HostProfile } from "../convex/domain/scheduling";
import { Backend } from "./backend";
import { Claims } from "./claims";
import { hostFolders, shortHash } from "./folders";
import { Mirror } from "./git/mirror";
import { Outbox } from "./outbox";
import { Presence } from "./presence";
import type { Host } from "./run/context";
import { type Confinement, probeConfinement } from "./sandbox/confinement";
import { endMarkedProcesses } from "./sandbox/processes";
import { unlessAborted, within } from "./waiting";

export interface HostOptions extends Pick<HostProfile, "version" | "concurrency" | "shared"> {
  /** A real path, which no other host is using. */
  slipwayHome: string;
  url: string;
  secret: string;
  trustAgents: boolean;
  /** Gives up waiting for a backend that is down. */
  signal: AbortSignal;
  log(message: string): void;
  /** The backend has stopped accepting this host. */
  onRefused(error: Error): void;
}

export interface RunningHost {
  confinement: Confinement;
  profile: HostProfile;
  /** Begins the mark on every process that this host starts. */
  mark: string;
  stop(): Promise<void>;
}

/** Convex Cloud bills each call, so there a stream is sent a few times a second. */
const METERED_GAP_MS = 250;
/** With the backend down, what is left unsaid stays in the outbox for the next start. */
const SHUTDOWN_MS = 10_000;

/** Resolves once the host is taking work. */
export async function startHost(options: HostOptions): Promise<RunningHost> {
  const { slipwayHome, url, secret, version, concurrency, shared, signal, log } = options;
  const folders = hostFolders(slipwayHome);
  mkdirSync(folders.root, { recursive: true, mode: 0o700 });
  const anyHostHere = `${shortHash(slipwayHome)}/`;
  const mark = `${anyHostHere}${process.pid}/`;
  const [confinement] = await Promise.all([probeConfinement(options.trustAgents), endMarkedProcesses(anyHostHere)]);
  const backend = await Backend.connect(url, secret, signal);

  const mirrors = new Map<string, Mirror>();
  const host: Host = {
    backend,
    folders,
    confinement,
    mark,
    log,
    outboxFolder: folders.outbox(secret),
    courier: {
      send: (batch) => backend.client.mutation(api.runs.report, batch),
      gapMs: new URL(url).hostname.endsWith(".convex.cloud") ? METERED_GAP_MS : 0,
      warn: log,
    },
    mirrorOf(remote) {
      const mirror = mirrors.get(remote) ?? new Mirror(folders.mirror(remote), remote);
      mirrors.set(remote, mirror);
      return mirror;
    },
  };
  const presence = new Presence(host, { version, concurrency, shared, confinement: confinement.kind });
  const announced = Outbox.recover(host.outboxFolder, host.courier).then(() => presence.announce());
  const profile = await unlessAborted(announced, signal).catch(async (error: unknown) => {
    await backend.close();
    throw error;
  });

  const claims = new Claims(host, options.onRefused);
  presence.keepUp(claims.runs);
  return {
    confinement,
    profile,
    mark,
    async stop() {
      const leave = async (): Promise<void> => {
        await claims.close();
        presence.stop();
        await backend.client.mutation(api.hosts.leave, {});
      };
      await within(
        SHUTDOWN_MS,
        leave().catch(() => {}),
      );
      presence.stop();
      await endMarkedProcesses(mark);
      await backend.close();
    },
  };
}
