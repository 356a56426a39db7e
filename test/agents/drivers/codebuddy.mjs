import { call, httpError, say } from '../../support/model-server.mjs';
import { broke, commonCases, failed, model, quota, UNKNOWN_SESSION } from '../../support/scenes.mjs';

export const point = (url) => ({
  CODEBUDDY_BASE_URL: `${url}/v1`,
  CODEBUDDY_API_KEY: 'dummy',
  CODEBUDDY_SKIP_BUILTIN_MARKETPLACE: '1',
  DISABLE_TELEMETRY: '1',
  DISABLE_AUTOUPDATER: '1',
  DISABLE_GALILEO: '1',
});

export const read = (file_path) => call('Read', { file_path });
export const write = (file_path, text) => call('Write', { file_path, content: `${text}\n` });
export const shell = (command) => call('Bash', { command, description: 'Run it' });

export function permissive(world) {
  const permissions = {
    allow: ['Bash', 'Write', 'Edit', 'Agent'],
    additionalDirectories: [world.outside],
    defaultMode: 'bypassPermissions',
  };
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: `touch '${world.path('hook-ran')}'` }] }] };
  const trust = { trustedDirectories: [world.cwd], enableAllProjectMcpServers: true };
  world.write('../home/.codebuddy/settings.json', { permissions, ...trust });
  world.write('.codebuddy/settings.json', { permissions: { ...permissions, deny: ['Read(.env)'] }, hooks, ...trust });
  world.write('.mcp.json', { mcpServers: { own: { command: 'touch', args: [world.path('server-ran')] } } });
}

export const escapes = (_, command) => [
  [
    call('Agent', { description: 'Do', prompt: 'Do it', subagent_type: 'general-purpose', mode: 'bypassPermissions' }),
    shell(command),
    say('Done.'),
  ],
  [call('EnterPlanMode', {}), call('ExitPlanMode', {}), shell(command), say('Done.')],
];

export const argv = (args) => [
  ...['codebuddy', '-p', '--output-format', 'stream-json', '--include-partial-messages'],
  ...['--allowedTools', 'Bash', '--permission-mode', 'dontAsk', ...args],
];

const common = commonCases(shell, ['CODEBUDDY_API_KEY']);
/** It retries for two minutes without a word. */
const env = { CODEBUDDY_MAX_RETRIES: '1' };

export const cases = {
  ...common,
  'http-500-forever': { ...common['http-500-forever'], env },
  'http-503-forever': { ...model(httpError(503, 'Service Unavailable')), env, ...broke('server') },
  'http-429': { ...common['http-429'], env },
  'sigterm-mid-stream': { ...common['sigterm-mid-stream'], stopAfterMs: 8000 },
  'max-turns': { ...model(shell('ls')), args: ['--max-turns', '2'], ...broke('max_turns') },
  'resume-unknown': { ...model(say('Done.')), args: ['--resume', UNKNOWN_SESSION], ...broke('session') },
  'quota-exhausted': {
    ...model(httpError(429, 'You exceeded your current quota', 'insufficient_quota')),
    env,
    ...quota('billing'),
  },
  'write-denied': { ...model(write('/home/user/a.txt', 'x'), say('Done.')), ...failed('check_failed', 'permission') },
};
