import { inWorkspace, VIEWERS } from "./entitled";

export const rows = { "live:runs": inWorkspace(VIEWERS) };
