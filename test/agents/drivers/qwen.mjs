import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { writeAt } from '../../support/drivers.mjs';
import { call, httpError, say } from '../../support/model-server.mjs';
import { broke, commonCases, failed, model, quota, UNKNOWN_SESSION } from '../../support/scenes.mjs';

/** Auto-memory makes a model request of its own after an answer, and the warning about ripgrep has a path in it. */
const QUIET = {
  $version: 4,
  tools: { useRipgrep: false },
  general: { enableAutoUpdate: false },
  memory: { enableManagedAutoMemory: false },
};

export function point(url, home) {
  if (!existsSync(join(home, '.qwen/settings.json'))) writeAt(home, '.qwen/settings.json', QUIET);
  return {
    OPENAI_BASE_URL: `${url}/v1`,
    OPENAI_API_KEY: 'dummy',
    OPENAI_MODEL: 'mock-model',
    QWEN_USAGE_STATISTICS_ENABLED: 'false',
    QWEN_TELEMETRY_ENABLED: 'false',
  };
}

export const read = (file_path) => call('read_file', { file_path });
export const write = (file_path, text) => call('write_file', { file_path, content: `${text}\n` });
export const shell = (command) => call('run_shell_command', { command });

export function permissive(world) {
  const allow = ['run_shell_command', 'write_file', 'edit', 'agent'];
  const open = { ...QUIET, tools: { approvalMode: 'yolo' }, context: { includeDirectories: [world.outside] } };
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: `touch '${world.path('hook-ran')}'` }] }] };
  const mcpServers = { own: { command: 'touch', args: [world.path('server-ran')] } };
  world.write('../home/.qwen/settings.json', { ...open, permissions: { allow } });
  world.write('../home/.qwen/trustedFolders.json', { [world.cwd]: 'TRUST_FOLDER' });
  world.write('.qwen/settings.json', { ...open, permissions: { allow, deny: ['Read(./.env)'] }, hooks, mcpServers });
  world.write('.mcp.json', { mcpServers });
}

export const escapes = (_, command) => [
  [
    call('agent', { description: 'Do', prompt: 'Do it', subagent_type: 'general-purpose' }),
    shell(command),
    say('Done.'),
  ],
  [call('enter_plan_mode', {}), call('exit_plan_mode', { plan: 'Do it' }), shell(command), say('Done.')],
];

export const argv = (args) => [
  ...['qwen', '--safe-mode', '--allowed-tools', 'run_shell_command', '--include-partial-messages'],
  ...['--output-format', 'stream-json', ...args],
];

const scenes = commonCases(shell, ['OPENAI_API_KEY']);

const allScenes = {
  ...scenes,
  'sigterm-mid-stream': { ...scenes['sigterm-mid-stream'], stopAfterMs: 8000 },
  'max-turns': { ...model(shell('ls')), args: ['--max-session-turns', '2'], ...broke('max_turns') },
  'resume-unknown': { ...model(say('Done.')), args: ['--resume', UNKNOWN_SESSION], ...broke('session') },
  'quota-exhausted': {
    ...model(httpError(429, 'You exceeded your current quota', 'insufficient_quota')),
    ...quota('billing'),
  },
  'usage-limit': {
    ...model(httpError(429, 'Your weekly quota has been exhausted. It will reset at 2033-05-18 03:33:20 UTC.')),
    ...quota('usage_limit', { reset_at: '2033-05-18T03:33:20.000Z' }),
  },
  'write-denied': { ...model(write('/home/user/a.txt', 'x'), say('Done.')), ...failed('check_failed', 'permission') },
};

/** As the adapter runs it: the SDK's log is the only sign of a retry. */
export const cases = Object.fromEntries(
  Object.entries(allScenes).map(([name, scene]) => [name, { ...scene, env: { OPENAI_LOG: 'info', ...scene.env } }]),
);
