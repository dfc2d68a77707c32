import { onDemand } from "../ui/on-demand";
import { Loading } from "../ui/states";

/** Holds the Markdown and diff renderers, which the board does without. */
export const IssuePage = onDemand(async () => (await import("./issue-page")).IssuePage, <Loading />);
