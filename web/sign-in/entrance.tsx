import type { ReactNode } from "react";
import { Logo } from "../ui/logo";

/** The frame of every page that is shown outside a workspace. */
export function Entrance({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <main className="flex flex-1 overflow-y-auto p-4">
      <div className="m-auto flex w-full max-w-sm flex-col items-center gap-4 pb-16">
        <Logo size={44} />
        <h1 className="mb-2 text-center text-xl font-semibold tracking-tight wrap-anywhere">{title}</h1>
        <div className="panel flex w-full flex-col gap-4 rounded-xl p-5">{children}</div>
      </div>
    </main>
  );
}
