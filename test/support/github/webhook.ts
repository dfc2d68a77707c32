import { createHmac, randomUUID } from "node:crypto";

const DELIVERY_TIMEOUT_MS = 10_000;

export type WebhookSettings = {
  url: string;
  /** Without one, deliveries carry no signature. */
  secret?: string;
  /** GitHub's default is "form". */
  contentType?: "json" | "form";
};

type Payload = { action?: string; repository: { id: number }; [field: string]: unknown };

export type Delivery = {
  id: string;
  event: string;
  action?: string;
  payload: Payload;
  headers: Record<string, string>;
  body: string;
  /** The receiver's HTTP status; 0 when it could not be reached or took too long. */
  status: number;
};

/** One hook for every repository. It sends one delivery at a time and, like GitHub, never retries. */
export class Webhook {
  /** Each appears once it has been answered. */
  readonly deliveries: Delivery[] = [];
  settings?: WebhookSettings;
  /** Resolves when everything sent so far has been answered. */
  settled = Promise.resolve();

  send(event: string, payload: Payload): void {
    if (!this.settings) return;
    const { url, secret, contentType = "form" } = this.settings;
    const json = JSON.stringify(payload);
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
      "x-github-hook-installation-target-id": String(payload.repository.id),
      "x-github-hook-installation-target-type": "repository",
      ...(secret && { "x-hub-signature": sign("sha1", secret), "x-hub-signature-256": sign("sha256", secret) }),
    };
    this.settled = this.settled.then(async () => {
      const status = await post(url, headers, body).catch(() => 0);
      this.deliveries.push({ id, event, action: payload.action, payload, headers, body, status });
    });
  }
}

async function post(url: string, headers: Record<string, string>, body: string): Promise<number> {
  const signal = AbortSignal.timeout(DELIVERY_TIMEOUT_MS);
  const response = await fetch(url, { method: "POST", headers, body, redirect: "manual", signal });
  await response.arrayBuffer();
  return response.status;
}
