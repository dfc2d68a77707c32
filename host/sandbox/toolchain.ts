import { existsSync, readdirSync, statSync } from "node:fs";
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

/** Under /etc, and readable by a host that runs as root. */
const SYSTEM_SECRETS = [
  "shadow",
  "shadow-",
  "gshadow",
  "gshadow-",
  "ssh",
  "ssl/private",
  "pki/tls/private",
  "letsencrypt",
];

/** What a `bin` folder's programs need from beside it. Never the whole parent: `~/.cargo` holds a registry token. */
const BESIDE_BIN = ["lib", "lib64", "libexec", "include", "share", "pyvenv.cfg"];

/** What some toolchains need besides, by a path that marks each. Elsewhere those names may hold anything. */
const BESIDE_TOOLCHAIN: Record<string, string[]> = {
  "bin/go": ["pkg", "src", "go.env", "VERSION"],
  "bin/java": ["conf"],
  "conda-meta": ["ssl"],
};

const CODE_FILE = /\.([cm]?[jt]s|py|rb|sh)$/;

/** Sharing a folder that holds the user's home would undo the sandbox. */
function holdsHome(path: string): boolean {
  return isWithin(realPath(homedir()), realPath(path));
}

function binFolderPaths(bin: string): string[] {
  const prefix = dirname(bin);
  if (basename(bin) !== "bin" || holdsHome(prefix)) return [bin];
  const special = Object.entries(BESIDE_TOOLCHAIN).flatMap(([mark, names]) =>
    existsSync(join(prefix, mark)) ? names : [],
  );
  const besides = basename(prefix) === ".local" ? ["lib"] : [...BESIDE_BIN, ...special];
  return [bin, ...besides.map((name) => join(prefix, name))];
}

/** The programs on the host's PATH, read-only, wherever they are installed. */
export function toolchain(): { read: string[]; hide: string[]; env: Record<string, string> } {
  const bins = [...(process.env.PATH ?? "").split(delimiter), dirname(process.execPath)].filter((bin) =>
    isAbsolute(bin),
  );
  const managers = Object.entries(VERSION_MANAGERS)
    .map(([variable, folder]) => [variable, process.env[variable] ?? join(homedir(), folder)] as const)
    .filter(([, path]) => existsSync(path));
  const read = [...bins.flatMap(binFolderPaths), ...managers.map(([, path]) => path)];
  return {
    read: [...SYSTEM_PATHS, ...read.filter((path) => !holdsHome(path))],
    hide: SYSTEM_SECRETS.map((name) => join("/etc", name)),
    env: { ...Object.fromEntries(managers), PATH: [...new Set(bins)].join(delimiter) },
  };
}

/** A script's package without its dotfiles, where `.env` and `.git` are. With no package, the code that lies beside it. */
function codeAround(script: string): string[] {
  const root = ancestorsOf(script).find(
    (folder) => ["package.json", "pyproject.toml"].some((name) => existsSync(join(folder, name))) && !holdsHome(folder),
  );
  if (!root && (!CODE_FILE.test(script) || holdsHome(dirname(script)))) return [];
  const folder = root ?? dirname(script);
  const wanted = (name: string): boolean => (root ? !name.startsWith(".") || name === ".venv" : CODE_FILE.test(name));
  return readdirSync(folder)
    .filter(wanted)
    .slice(0, 200)
    .map((name) => join(folder, name));
}

/** What a command needs to run: the files that it names, the code around them, and the modules that Node would find. */
export function programPaths(command: string[]): string[] {
  const named = command.filter((word) => isAbsolute(word) && existsSync(word));
  const paths = named.flatMap((path) => {
    if (statSync(path).isDirectory()) return [path];
    const real = realPath(path);
    const bins = [dirname(path), dirname(real)].filter((folder) => basename(folder) === "bin");
    const modules = ancestorsOf(real).map((folder) => join(folder, "node_modules"));
    return [path, ...codeAround(real), ...bins.flatMap(binFolderPaths), ...modules];
  });
  return paths.filter((path) => !holdsHome(path));
}
