import { PAGE } from "../fixture";
import { inWorkspace, VIEWERS } from "./entitled";

export const rows = {
  "issues:column": inWorkspace(VIEWERS, () => ({ column: "todo", project: "ENG", paginationOpts: PAGE })),
};
