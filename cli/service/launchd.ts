import { homedir, userInfo } from "node:os";
import { join } from "node:path";
import type { Service, Supervisor } from "./supervisor";

const string = (text: string): string =>
  `<string>${text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`)}</string>`;
const plistPath = ({ name }: Service): string => join(homedir(), "Library", "LaunchAgents", `${name}.plist`);
const logPath = ({ name, home }: Service): string => join(home, `${name}.log`);
const domain = (): string => `gui/${userInfo().uid}`;
const stop = (service: Service): string[] => ["launchctl", "bootout", `${domain()}/${service.name}`];

export const launchd: Supervisor = {
  files: (service) => ({
    [plistPath(service)]: `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict>
<key>Label</key>${string(service.name)}
<key>ProgramArguments</key><array>${service.command.map(string).join("")}</array>
<key>EnvironmentVariables</key><dict>
${Object.entries(service.env)
  .map(([name, value]) => `<key>${name}</key>${string(value)}`)
  .join("\n")}
</dict>
<key>KeepAlive</key><true/>
<key>ExitTimeOut</key><integer>60</integer>
<key>StandardOutPath</key>${string(logPath(service))}
<key>StandardErrorPath</key>${string(logPath(service))}
</dict></plist>
`,
  }),

  start: (service) => [
    { command: stop(service), optional: "" },
    { command: ["launchctl", "bootstrap", domain(), plistPath(service)] },
  ],
  stop,
  logs: (service) => `tail -f ${logPath(service)}`,
};
