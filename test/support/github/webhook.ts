import { createHmac, randomUUID } from "node:crypto";

const DELIVERY_TIMEOUT_MS = 10_000;

export type WebhookSettings = {
  url: string;
  /** Without one, deliveries carry no signature. */
  secret?: string;
  /** GitHub's default is "form". */
  contentType?: "json" | "form";
  /** All by default. */
  events?: string[];
};

type Payload = { action?: string; [field: string]: unknown };

export type Delivery = {
  id: string;
  url: string;
  event: string;
  action?: string;
  payload: Payload;
  headers: Record<string, string>;
  body: string;
  /** The receiver's HTTP status; 0 when it could not be reached or took too long. */
  status: number;
};

type Unsent = Omit<Delivery, "status">;

/** Serves the one hook that all repositories share, and the Apps' hooks. It sends one delivery at a time and, like GitHub, never retries. */
export class Webhook {
  /** Each appears once it has been answered. */
  readonly deliveries: Delivery[] = [];
  settings?: WebhookSettings;
  /** Resolves when everything sent so far has been answered. */
  settled: Promise<unknown> = Promise.resolve();
  private held?: Unsent[];

  /** Until `resume`, deliveries collect in `held`, for a test to drop, or to `deliver` in any order. */
  hold() {
    const held: Unsent[] = [];
    this.held = held;
    const resume = () => {
      this.held = undefined;
    };
    return { held, resume };
  }

  /** Sends a held delivery, or an earlier one again under the same id. Resolves to the receiver's status. */
  deliver(delivery: Unsent): Promise<number> {
    const answered = this.settled.then(async () => {
      const status = await post(delivery.url, delivery.headers, delivery.body).catch(() => 0);
      this.deliveries.push({ ...delivery, status });
      return status;
    });
    this.settled = answered;
    return answered;
  }

  send(settings: WebhookSettings, target: { type: string; id: number }, event: string, fields: object): void {
    const { url, secret, contentType = "form" } = settings;
    const json = JSON.stringify(fields);
    const payload: Payload = JSON.parse(json);
    const body = contentType === "json" ? json : new URLSearchParams({ payload: json }).toString();
    const sign = (hash: string, key: string) => `${hash}=${createHmac(hash, key).update(body).digest("hex")}`;
    const id = randomUUID();
    const headers = {
      accept: "*/*",
      "content-type": contentType === "json" ? "application/json" : "application/x-www-form-urlencoded",
      "user-agent": "GitHub-Hookshot/stand-in",
      "x-github-delivery": id,
      "x-github-event": event,
      "x-github-hook-id": "1",
      "x-github-hook-installation-target-id": String(target.id),
      "x-github-hook-installation-target-type": target.type,
      ...(secret && { "x-hub-signature": sign("sha1", secret), "x-hub-signature-256": sign("sha256", secret) }),
    };
    const delivery = { id, url, event, action: payload.action, payload, headers, body };
    if (this.held) this.held.push(delivery);
    else void this.deliver(delivery);
  }
}

async function post(url: string, headers: Record<string, string>, body: string): Promise<number> {
  // A manifest may name any address, and a test's traffic must stay on this machine.
  if (!["127.0.0.1", "localhost", "[::1]"].includes(new URL(url).hostname)) return 0;
  const signal = AbortSignal.timeout(DELIVERY_TIMEOUT_MS);
  const response = await fetch(url, { method: "POST", headers, body, redirect: "manual", signal });
  await response.arrayBuffer();
  return response.status;
}
