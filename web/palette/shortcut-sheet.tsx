import type { ReactNode } from "react";
import { COMMAND_KEY } from "../ui/button";
import { offeredCommands, SINGLE_KEYS } from "../ui/commands";
import { Dialog } from "../ui/dialog";
import { Switch } from "../ui/form";
import { Shortcut } from "../ui/shortcut";

const PALETTE = { group: "General", label: "Find an issue or a command", keys: `${COMMAND_KEY} k`, alias: undefined };

export function ShortcutSheet({ onClose }: { onClose(): void }): ReactNode {
  const commands = [...offeredCommands(), PALETTE].flatMap(({ keys, ...rest }) => (keys ? { ...rest, keys } : []));
  return (
    <Dialog title="Keyboard shortcuts" wide onClose={onClose}>
      <div className="gap-x-10 px-5 pt-2 sm:columns-2">
        {[...new Set(commands.map(({ group }) => group))].map((group) => (
          <section key={group} className="break-inside-avoid pb-5">
            <h3 className="mb-1 text-xs font-medium text-muted">{group}</h3>
            <dl>
              {commands
                .filter((command) => command.group === group)
                .map(({ label, keys, alias }) => (
                  <div key={keys} className="flex min-h-7 items-center justify-between gap-4">
                    <dt>{label}</dt>
                    <dd className="flex items-center gap-1.5 text-xs text-muted">
                      <Shortcut keys={keys} />
                      {alias && "or"}
                      {alias && <Shortcut keys={alias} />}
                    </dd>
                  </div>
                ))}
            </dl>
          </section>
        ))}
      </div>
      <div className="border-t px-5 py-3">
        <Switch
          label="Single-key shortcuts"
          hint="These are this page's. Turn them off if you dictate; the palette still opens."
          checked={SINGLE_KEYS.use() === "on"}
          onChange={(on) => SINGLE_KEYS.set(on ? "on" : "off")}
        />
      </div>
    </Dialog>
  );
}
