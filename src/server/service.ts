// A unit that keeps `serve` running. Neither kind may end the tasks along with the server.
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { SubagentError } from '../model/error.js';
import { fingerprint, shellQuote } from '../model/text.js';
import { makeFolder } from '../os/files.js';
import { ownCommand } from '../os/own-command.js';
import { SERVICE_MANAGER } from '../os/platform.js';
import { stateHome } from '../store/paths.js';

export interface Service {
  service: 'systemd' | 'launchd';
  /** Where to save `unit`. */
  path: string;
  unit: string;
  action: string;
}

export function serviceFor(root: string, flags: string[], service = SERVICE_MANAGER): Service {
  if (!service)
    throw new SubagentError(
      'unsupported',
      'Windows has neither systemd nor launchd',
      'Start `serve` from the Task Scheduler',
    );
  const name = `subagent-cli-${basename(root).replace(/[^\w-]+/g, '')}-${fingerprint(root).slice(-4)}`;
  const command = [...ownCommand(), 'serve', ...flags];
  // No key goes in the unit. The CLIs' own logins need none.
  const env = { PATH: process.env.PATH ?? '', SUBAGENT_HOME: stateHome() };
  // What `serve` prints has the token, and others may read the system's journal. Neither manager makes the folder.
  const log = join(stateHome(), `${name}.log`);
  makeFolder(stateHome());
  if (service === 'launchd') {
    const path = join(homedir(), 'Library', 'LaunchAgents', `${name}.plist`);
    const action = `Save \`unit\` as \`path\`, then: launchctl bootstrap gui/$(id -u) ${shellQuote(path)}. Its address is in ${log}`;
    return { service, path, unit: plist(name, command, root, env, log), action };
  }
  const path = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'systemd', 'user', `${name}.service`);
  const action = `Save \`unit\` as \`path\`, then: systemctl --user enable --now ${name}. Its address is in ${log}`;
  return { service, path, unit: systemdUnit(command, root, env, log), action };
}

function systemdUnit(command: string[], root: string, env: Record<string, string>, log: string): string {
  const literal = (text: string): string => text.replaceAll('%', '%%');
  const quoted = (text: string): string => literal(JSON.stringify(text));
  return `[Unit]
Description=subagent-cli board and dashboard

[Service]
WorkingDirectory=${literal(root)}
ExecStart=${command.map((word, index) => quoted(index > 0 ? word.replaceAll('$', '$$$$') : word)).join(' ')}
Environment=${Object.entries(env)
    .map((pair) => quoted(pair.join('=')))
    .join(' ')}
EnvironmentFile=-${literal(join(stateHome(), 'serve.env'))}
StandardOutput=append:${literal(log)}
KillMode=process
Restart=on-failure
RestartSec=5

[Install]
WantedBy=default.target
`;
}

function plist(label: string, command: string[], root: string, env: Record<string, string>, log: string): string {
  const text = (value: string): string =>
    `<string>${value.replace(/[<>&]/g, (mark) => `&#${mark.charCodeAt(0)};`)}</string>`;
  return `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key>${text(label)}
  <key>ProgramArguments</key><array>${command.map(text).join('')}</array>
  <key>WorkingDirectory</key>${text(root)}
  <key>EnvironmentVariables</key><dict>${Object.entries(env)
    .map(([key, value]) => `<key>${key}</key>${text(value)}`)
    .join('')}</dict>
  <key>StandardOutPath</key>${text(log)}
  <key>KeepAlive</key><true/>
  <key>AbandonProcessGroup</key><true/>
</dict>
</plist>
`;
}
