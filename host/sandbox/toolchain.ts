import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import { ancestorsOf, isWithin, realPath } from "./paths";

/** `/etc/resolv.conf` is named because it is often a link out of /etc. */
export const SYSTEM_PATHS = [
  ...["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/etc/resolv.conf", "/opt", "/sys", "/snap"],
  ...["/nix/store", "/run/current-system", "/home/linuxbrew/.linuxbrew", "/var/lib/ca-certificates"],
];

/** Version managers find their installs through HOME unless a variable says where, and the sandbox has another HOME. */
const VERSION_MANAGERS: Record<string, string> = {
  NVM_DIR: ".nvm",
  FNM_DIR: ".local/share/fnm",
  VOLTA_HOME: ".volta",
  PYENV_ROOT: ".pyenv",
  UV_PYTHON_INSTALL_DIR: ".local/share/uv/python",
  UV_TOOL_DIR: ".local/share/uv/tools",
  PIPX_HOME: ".local/share/pipx",
  RBENV_ROOT: ".rbenv",
  RUSTUP_HOME: ".rustup",
  GOENV_ROOT: ".goenv",
  SDKMAN_DIR: ".sdkman",
  ASDF_DATA_DIR: ".asdf",
  MISE_DATA_DIR: ".local/share/mise",
};

/** What a `bin` folder's programs need from beside it. Never the whole parent: `~/.cargo` holds a registry token. */
const BESIDE_BIN = [
  "lib",
  "lib64",
  "libexec",
  "include",
  "pkg",
  "src",
  "conf",
  "ssl",
  "pyvenv.cfg",
  "go.env",
  "VERSION",
];

/** Sharing a folder that holds the user's home would undo the sandbox. */
function holdsHome(path: string): boolean {
  return isWithin(realPath(homedir()), realPath(path));
}

function binFolderPaths(bin: string): string[] {
  const prefix = dirname(bin);
  if (basename(bin) !== "bin" || holdsHome(prefix) || prefix === join(homedir(), "go")) return [bin];
  const besides = basename(prefix) === ".local" ? ["lib"] : [...BESIDE_BIN, "share"];
  return [bin, ...besides.map((name) => join(prefix, name))];
}

/** The programs on the host's PATH, read-only, wherever they are installed. */
export function toolchain(): { read: string[]; env: Record<string, string> } {
  const bins = [...(process.env.PATH ?? "").split(delimiter), dirname(process.execPath)].filter((bin) =>
    isAbsolute(bin),
  );
  const managers = Object.entries(VERSION_MANAGERS)
    .map(([variable, folder]) => [variable, process.env[variable] ?? join(homedir(), folder)] as const)
    .filter(([, path]) => existsSync(path));
  const read = [...bins.flatMap(binFolderPaths), ...managers.map(([, path]) => path)];
  return {
    read: [...SYSTEM_PATHS, ...read.filter((path) => !holdsHome(path))],
    env: { ...Object.fromEntries(managers), PATH: [...new Set(bins)].join(delimiter) },
  };
}

/** What a command needs to run: the files that it names, their package, and the modules that Node would find. */
export function programPaths(command: string[]): string[] {
  const named = command.filter((word) => isAbsolute(word) && existsSync(word));
  const paths = named.flatMap((path) => {
    if (statSync(path).isDirectory()) return [path];
    const above = ancestorsOf(realPath(path));
    const root = above.find((folder) =>
      ["package.json", "pyproject.toml"].some((name) => existsSync(join(folder, name))),
    );
    const bins = [dirname(path), dirname(realPath(path))].filter((folder) => basename(folder) === "bin");
    return [path, root ?? [], bins.flatMap(binFolderPaths), above.map((folder) => join(folder, "node_modules"))].flat();
  });
  return paths.filter((path) => !holdsHome(path));
}
