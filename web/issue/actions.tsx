import type { ReactNode } from "react";
import { Button } from "../ui/button";
import { type Command, useCommands } from "../ui/commands";

export interface Action extends Command {
  primary?: boolean;
  /** Says more than the label can. */
  title?: string;
}

interface ActionsProps {
  actions: (Action | false | undefined)[];
  /** While a request is on its way. */
  disabled: boolean;
  className?: string;
}

/** Each action is a button, and a command with the same name. */
export function Actions({ actions, disabled, className }: ActionsProps): ReactNode {
  const offered = actions.flatMap((action) => action || []);
  useCommands("Issue", disabled ? [] : offered);
  return offered.map(({ label, keys, icon, primary, title = label, run }) => (
    <Button
      key={label}
      look={primary ? "primary" : "secondary"}
      className={className}
      title={keys ? `${title} (Shift+${keys})` : title}
      aria-keyshortcuts={keys && `Shift+${keys}`}
      disabled={disabled}
      onClick={() => run()}
    >
      {icon} {label}
    </Button>
  ));
}
