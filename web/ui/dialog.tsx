import { Dialog as Base } from "@base-ui/react/dialog";
import { X } from "lucide-react";
import type { ReactNode } from "react";
import { iconButtonClass } from "./button";
import { classes } from "./classes";

interface DialogProps {
  title: string;
  wide?: boolean;
  /** With no visible title or close button, for content that explains itself. */
  bare?: boolean;
  initialFocus?: Base.Popup.Props["initialFocus"];
  onClose(): void;
  children: ReactNode;
}

/** Open for as long as it is rendered. */
export function Dialog({ title, wide, bare, initialFocus, onClose, children }: DialogProps): ReactNode {
  return (
    <Base.Root open onOpenChange={onClose}>
      <Base.Portal>
        <Base.Backdrop className="fixed inset-0 z-10 bg-scrim" />
        <Base.Viewport className="fixed inset-0 z-10 overflow-y-auto p-3 sm:pt-[12vh]">
          <Base.Popup
            initialFocus={initialFocus}
            className={classes(
              "mx-auto rounded-xl border bg-surface shadow-float outline-none",
              wide ? "max-w-2xl" : bare ? "max-w-xl" : "max-w-md",
            )}
          >
            <div className={bare ? "sr-only" : "flex items-center justify-between pt-3 pr-3 pl-5"}>
              <Base.Title className="truncate font-semibold">{title}</Base.Title>
              <Base.Close aria-label="Close" tabIndex={bare ? -1 : undefined} className={iconButtonClass()}>
                <X />
              </Base.Close>
            </div>
            {children}
          </Base.Popup>
        </Base.Viewport>
      </Base.Portal>
    </Base.Root>
  );
}

export function DialogFooter({ children }: { children: ReactNode }): ReactNode {
  return <div className="flex items-center justify-end gap-2 border-t px-5 py-3">{children}</div>;
}
