import type { ReactNode } from "react";

export function Logo({ size }: { size: number }): ReactNode {
  return <img src="/favicon.svg" alt="Slipway" width={size} height={size} className="shrink-0" />;
}
