import { api } from "../../convex/_generated/api";
import type { Id } from "../../convex/_generated/dataModel";
import type { Account } from "../account";

export async function hostNamed({ client, scope }: Account, name: string): Promise<Id<"hosts">> {
  const hosts = await client.query(api.hosts.list, scope);
  const [host, twin] = hosts.filter((candidate) => candidate.name.toLowerCase() === name.trim().toLowerCase());
  if (twin) throw new Error(`More than one host is called ${name}. Rename one under Settings.`);
  if (!host) throw new Error(`No host is called ${name}. See \`slipway host list\`.`);
  return host._id;
}
