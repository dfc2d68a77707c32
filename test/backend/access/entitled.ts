/** Every name and text in the victim's workspace holds this word. */
export const PRIVATE = "confidential";

// Who is entitled. The first of each is the caller that shows the arguments to be good.
export const ADMINS = ["owner"];
export const MEMBERS = ["member", ...ADMINS];
export const VIEWERS = ["viewer", ...MEMBERS];
export const PEOPLE = ["outsider", ...VIEWERS];
export const HOLDER = ["holder"];
export const HOSTS = [...HOLDER, "idle host", "foreign host"];

export const none = () => ({});
export const inWorkspace = (entitled, args = none, more = {}) => ({
  entitled,
  args: (s) => ({ workspaceId: s.workspaceId, ...args(s) }),
  // With no id of the victim's among its arguments, the call is simply about the caller's own workspace.
  namesVictim: args !== none,
  ...more,
});
export const underLease = (args = none) => ({ entitled: HOLDER, args: (s) => ({ ...s.lease, ...args(s) }) });
/** The code or secret is the access: `args` has none that is good, and `key` supplies one. */
export const byKey = (args, key, quiet) => ({ entitled: [], args, key, quiet });
export const anIssue = ({ issue }) => ({ issue });
export const aTranscript = (more) => (s) => ({ transcriptId: s.transcriptId, ...more });
export const OWN_ONLY = { namesVictim: false };
export const guess = () => ({ code: "0".repeat(32) });
