import type { ComponentProps, ReactNode } from "react";

/** The address may come from anyone, so one that is not a web or mail address leaves plain text. */
export function ExternalLink({ href, children, ...props }: ComponentProps<"a"> & { href: string }): ReactNode {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return children;
  return (
    <a {...props} href={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}
