import { onDemand } from "./on-demand";

export const Chooser = onDemand(async () => (await import("./chooser-dialog")).ChooserDialog);

// Ctrl goes down before K, and a card is reached before it is changed, so the code is here before it is typed at.
addEventListener("keydown", Chooser.preload, { once: true });
