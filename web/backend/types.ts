import type { FunctionReturnType } from "convex/server";
import type { api } from "../../convex/_generated/api";

export type Card = FunctionReturnType<typeof api.board.list>["page"][number];
export type Issue = NonNullable<FunctionReturnType<typeof api.issues.view>>;
export type Project = FunctionReturnType<typeof api.projects.list>[number];
export type Host = FunctionReturnType<typeof api.hosts.list>[number];
export type GitHubStatus = FunctionReturnType<typeof api.github.connection.status>;
export type Membership = FunctionReturnType<typeof api.workspaces.mine>["workspaces"][number];
