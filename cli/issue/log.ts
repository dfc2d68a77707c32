import type { Command } from "commander";
import { api } from "../../convex/_generated/api";
import type { Id } from "../../convex/_generated/dataModel";
import { nextCursor, type PlacedEntry, type Row, TranscriptFold } from "../../convex/domain/transcript";
import { type Account, signIn } from "../account";
import { JSON_FLAG, type JsonOption } from "../output";
import { TranscriptPrinter } from "./printer";
import { requireDetails } from "./view";

export function defineLog(issue: Command): void {
  issue
    .command("log <id>")
    .description("print the transcript")
    .option("-f, --follow", "keep printing until interrupted; with --json, a line for each change to an entry")
    .option(...JSON_FLAG)
    .action(log);
}

const entryJson = ({ position, at, entry }: PlacedEntry) => ({ position, at: new Date(at).toISOString(), ...entry });

async function log(id: string, options: JsonOption & { follow?: boolean }): Promise<void> {
  const account = await signIn();
  const { client, scope } = account;
  const { transcriptId } = await requireDetails(account, id);
  const fold = new TranscriptFold();
  const pages: PlacedEntry[][] = [];
  const { cursor, ...latest } = await client.query(api.conversation.latest, { ...scope, transcriptId });
  for (
    let page = latest;
    ;
    page = await client.query(api.conversation.earlier, { ...scope, transcriptId, before: page.start })
  ) {
    pages.unshift(fold.add(page.rows));
    if (page.start === 0) break;
  }

  if (options.json && !options.follow) return console.log(JSON.stringify(fold.entries().map(entryJson)));
  const printer = new TranscriptPrinter((text) => process.stdout.write(text));
  const print = (entries: PlacedEntry[]): void => {
    for (const placed of entries) {
      if (options.json) console.log(JSON.stringify(entryJson(placed)));
      else printer.print(placed, { live: options.follow === true });
    }
  };
  print(pages.flat());
  if (options.follow) await follow(account, transcriptId, cursor, (rows) => print(fold.add(rows)));
  printer.end();
}

/** Never resolves. */
async function follow(
  account: Account,
  transcriptId: Id<"transcripts">,
  from: number,
  onRows: (rows: Row[]) => void,
): Promise<void> {
  const { Backend } = await import("../../host/backend");
  const { client } = await Backend.connect(account.url, account.secret, new AbortController().signal);
  await new Promise((_, reject) => {
    const subscribe = (after: number): void => {
      const heard = (rows: Row[]): void => {
        onRows(rows);
        if (nextCursor(after, rows) === after) return;
        subscribe(nextCursor(after, rows));
        unsubscribe();
      };
      const unsubscribe = client.onUpdate(
        api.conversation.tail,
        { ...account.scope, transcriptId, after },
        heard,
        reject,
      );
    };
    subscribe(from);
  });
}
