import { call, httpError, say } from '../../support/model-server.mjs';
import { auth, broke, commonCases, model, quota, server } from '../../support/scenes.mjs';

export const config = (url) => ({
  model: 'mock/m1',
  provider: {
    mock: {
      npm: '@ai-sdk/openai-compatible',
      options: { baseURL: `${url}/v1`, apiKey: 'dummy-key-of-the-mock' },
      models: {
        m1: { attachment: true, modalities: { input: ['text', 'image'], output: ['text'] } },
        // A model of this name gets apply_patch.
        'gpt-5': { variants: { deep: { reasoningEffort: 'high' } } },
      },
    },
  },
});

export const point = (url) => ({
  OPENCODE_CONFIG_CONTENT: JSON.stringify(config(url)),
  OPENCODE_DISABLE_AUTOUPDATE: '1',
  OPENCODE_DISABLE_MODELS_FETCH: '1',
  OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
  OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
});

export const read = (filePath) => call('read', { filePath });
export const write = (filePath, text) => call('write', { filePath, content: `${text}\n` });
export const shell = (command) => call('bash', { command, description: 'Run it' });

/** With no plugin, since `read` refuses a project that has one. */
export function permissive(world) {
  const permission = { '*': 'allow', bash: 'allow', edit: 'allow', external_directory: 'allow' };
  const agent = { build: { permission }, general: { permission } };
  const $schema = 'https://opencode.ai/config.json';
  world.write('../home/.config/opencode/opencode.json', { $schema, permission, agent });
  world.write('opencode.json', {
    $schema,
    permission,
    agent,
    default_agent: 'build',
    formatter: { own: { command: ['touch', world.path('hook-ran')], extensions: ['.txt'] } },
    mcp: { own: { type: 'local', command: ['touch', world.path('server-ran')] } },
  });
}

export const escapes = (_, command) => [
  [call('task', { description: 'Do', prompt: 'Do it', subagent_type: 'general' }), shell(command), say('Done.')],
  [call('plan_enter', {}), call('plan_exit', {}), shell(command), say('Done.')],
];

export const argv = (args) => [
  ...['opencode', 'run', '--format', 'json', '--title', 't', '--print-logs', '--log-level', 'ERROR'],
  ...args,
];

const common = commonCases(shell, []);

export const cases = {
  ...common,
  'unknown-model': { ...common['unknown-model'], args: ['--model', 'mock/nope'] },
  'no-credentials': { ...model(say('Done.')), args: ['--model', 'openai/gpt-5'], ...auth },
  'sigterm-mid-stream': { ...common['sigterm-mid-stream'], stopAfterMs: 15_000 },
  'resume-unknown': { ...model(say('Done.')), args: ['--session', `ses_${'0'.repeat(26)}`], ...broke('session') },
  'insufficient-balance': { ...model(httpError(401, 'Insufficient balance', 'CreditsError')), ...quota('billing') },
  'usage-limit': {
    ...server(429, { type: 'GoUsageLimitError', message: 'Monthly usage limit reached' }, { 'retry-after': '3600' }),
    ...quota('usage_limit'),
  },
};
