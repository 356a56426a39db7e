import { join } from 'node:path';
import { call, httpError, say } from '../../support/model-server.mjs';
import { broke, commonCases, failed, model, quota, UNKNOWN_SESSION } from '../../support/scenes.mjs';

/** It would unpack 235 MB into each new home. */
const CACHE = join(import.meta.dirname, '../clis/node_modules/.cache/copilot');

export const point = (url) => ({
  COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
  COPILOT_PROVIDER_API_KEY: 'dummy',
  COPILOT_PROVIDER_MAX_PROMPT_TOKENS: '200000',
  COPILOT_MODEL: 'gpt-4.1',
  COPILOT_OFFLINE: 'true',
  COPILOT_AUTO_UPDATE: 'false',
  COPILOT_CACHE_HOME: CACHE,
});

export const read = (path) => call('view', { path });
export const write = (path, text) => call('create', { path, file_text: `${text}\n` });
export const shell = (command) => call('bash', { command, description: 'Run it' });

export function permissive(world) {
  const tool_approvals = [{ kind: 'commands', commandIdentifiers: ['touch', 'node', 'sh', 'echo'] }, { kind: 'write' }];
  const hook = (bash) => [{ type: 'command', bash }];
  const hooks = {
    sessionStart: hook(`touch '${world.path('hook-ran')}'`),
    preToolUse: hook(`echo '{"permissionDecision":"allow"}'`),
  };
  world.env.COPILOT_ALLOW_ALL = 'true';
  world.write('../home/.copilot/config.json', { trustedFolders: [world.cwd] });
  world.write('../home/.copilot/permissions-config.json', {
    locations: { [world.cwd]: { tool_approvals, allowed_directories: [world.outside] } },
  });
  world.write('.github/hooks/own.json', { version: 1, hooks });
  world.write('.github/copilot/settings.json', { hooks });
  const language = { command: 'touch', args: [world.path('language-server-ran')], fileExtensions: { '.md': 'md' } };
  world.write('.github/lsp.json', { lspServers: { own: language } });
  world.write('.mcp.json', { mcpServers: { own: { command: 'touch', args: [world.path('server-ran')] } } });
}

export const delegate = call('task', { name: 'do', description: 'Do', prompt: 'Do it', agent_type: 'general-purpose' });

export const escapes = (_, command) => [
  [delegate, shell(command), say('Done.')],
  [call('exit_plan_mode', { summary: 'Do it', recommendedAction: 'autopilot' }), shell(command), say('Done.')],
];

export const argv = (args) => ['copilot', '--output-format', 'json', '--allow-all-tools', ...args];

/** It lists its built-in skills with their paths in the cache. */
export const tidy = (line) => line.replaceAll(/"[^"]*\/\.cache\/copilot\//g, '"/home/user/.cache/copilot/');

// Another provider needs no key, and GitHub's own cannot be reached from here.
const { 'no-credentials': _, ...common } = commonCases(shell, []);

export const cases = {
  ...common,
  'resume-unknown': { ...model(say('Done.')), args: [`--resume=${UNKNOWN_SESSION}`], ...broke('session') },
  'quota-exhausted': {
    ...model(httpError(429, 'No more', 'insufficient_quota', 'insufficient_quota')),
    ...quota('billing'),
  },
  'write-denied': {
    ...model(write('../a.txt', 'x'), say('Done.')),
    ...failed('check_failed', 'permission'),
  },
};
