const REMEDIES: [RegExp, string][] = [
  [
    /host key verification failed/i,
    "The host has never seen that server's SSH key. Connect to it once by hand on the host",
  ],
  [
    /permission denied \(publickey/i,
    "The remote refused this host's SSH key. Add the key there, or start the host with GIT_REMOTE_BASE=https://github.com/ to use its HTTPS credentials",
  ],
  [
    /could not read (username|password)|authentication failed|error: 40[13]|permission to .* denied/i,
    "The host's git has no credentials with that access. Set them up on the host, for example with `gh auth setup-git`",
  ],
  [
    /not found|does not (appear to be a git repository|exist)/i,
    "Check the project's repository, and that the host has access to it",
  ],
  [/whole history|shallow/i, "If it is a shallow clone, run `git fetch --unshallow` in it"],
  [/currently checked out/i, "The issue's branch is checked out in the repository. Switch it to another branch"],
  [/resolve host|connect|timed out|no answer|empty reply|unreachable/i, "Check the address and the host's network"],
  [/remote rejected|protected branch|hook declined/i, "Change the remote's rule or the project's branch template"],
];

/** What happened, what git said, and what to do. */
export function remoteFailure(action: "read" | "push to", remote: string, said: string): string {
  const remedy = REMEDIES.find(([symptom]) => symptom.test(said))?.[1] ?? "Check that this works by hand on the host";
  const address = remote.replace(/\/\/[^/@]*@/, "//");
  return `Could not ${action} ${address}.\n${said.replaceAll(remote, address)}\n${remedy}, then Retry.`;
}
