import { api } from "../convex/_generated/api";
import { LIMITS } from "../convex/domain/limits";
import type { Backend } from "./backend";
import type { Batch, Courier } from "./outbox";

/** Past this, a batch is worth a call of its own. */
const SHARED_CHARACTERS = 8000;

function isMoreText({ reports }: Batch): boolean {
  const [report, another] = reports;
  return !another && report?.type === "more" && report.text.length <= SHARED_CHARACTERS;
}

/**
 * Carries every outbox's reports. Streaming text is nearly all of them, and a socket's mutations run one at a time, so
 * the text of all runs gathers behind one call in flight. Whatever that call does not take goes alone, and gets its
 * own answer.
 */
export class SharedCourier implements Courier {
  private readonly waiting: { batch: Batch; settle(acknowledged: number | null): void }[] = [];
  private sending = false;

  constructor(
    private readonly backend: Backend,
    readonly gapMs: number,
    readonly warn: (message: string) => void,
  ) {}

  async send(batch: Batch): Promise<number> {
    const shared = isMoreText(batch) ? await this.share(batch) : null;
    return shared ?? this.backend.client.mutation(api.runs.report, batch);
  }

  private share(batch: Batch): Promise<number | null> {
    return new Promise((settle) => {
      this.waiting.push({ batch, settle });
      if (!this.sending) void this.sendAll();
    });
  }

  private async sendAll(): Promise<void> {
    this.sending = true;
    while (this.waiting.length > 0) {
      const group = this.waiting.splice(0, LIMITS.concurrency);
      const batches = group.map(({ batch }) => batch);
      const answers = await this.backend.client.mutation(api.runs.reportTogether, { batches }).catch(() => []);
      for (const [index, { settle }] of group.entries()) settle(answers[index] ?? null);
    }
    this.sending = false;
  }
}
