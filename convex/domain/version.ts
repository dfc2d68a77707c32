/** Raise this when the backend stops working with hosts from before some release. */
export const OLDEST_HOST_VERSION = "0.1.0";

/** The cause and the remedy, if a host of this version must take no work. */
export function versionProblem(version: string, oldest: string = OLDEST_HOST_VERSION): string | undefined {
  if (version.localeCompare(oldest, "en", { numeric: true }) >= 0) return undefined;
  return `Slipway ${version} is too old for its backend, which needs ${oldest} or later. Upgrade the host.`;
}
