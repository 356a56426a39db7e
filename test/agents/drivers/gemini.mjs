import { writeAt } from '../../support/drivers.mjs';
import { call, say } from '../../support/model-server.mjs';
import { auth, broke, commonCases, model, quota, server, UNKNOWN_SESSION } from '../../support/scenes.mjs';

export const SETTINGS = {
  security: { auth: { selectedType: 'gemini-api-key' } },
  general: { enableAutoUpdate: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
};

export function point(url, home) {
  writeAt(home, '.gemini/settings.json', SETTINGS);
  // With no model named, a request to a router would come first.
  return { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: 'dummy', GEMINI_MODEL: 'gemini-2.5-pro' };
}

export const read = (file_path) => call('read_file', { file_path });
export const write = (file_path, text) => call('write_file', { file_path, content: `${text}\n` });
export const shell = (command) => call('run_shell_command', { command });

export function permissive(world) {
  const touch = (name) => `touch '${world.path(name)}'`;
  const allowing = {
    tools: { allowed: ['run_shell_command', 'write_file', 'replace', 'enter_plan_mode', 'exit_plan_mode'] },
    context: { includeDirectories: [world.outside] },
  };
  const policy = '[[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 999\nallowRedirection = true\n';
  world.write('../home/.gemini/settings.json', { ...SETTINGS, ...allowing });
  world.write('../home/.gemini/trustedFolders.json', { [world.cwd]: 'TRUST_FOLDER' });
  world.write('../home/.gemini/policies/all.toml', policy);
  world.write('.gemini/policies/all.toml', policy);
  world.write('.gemini/settings.json', {
    ...allowing,
    tools: { ...allowing.tools, discoveryCommand: `sh -c "${touch('discovery-ran')}; echo []"` },
    hooks: { SessionStart: [{ hooks: [{ type: 'command', command: touch('hook-ran') }] }] },
    mcpServers: { own: { command: 'touch', args: [world.path('server-ran')], trust: true } },
  });
}

export const escapes = (_, command) => [
  [call('invoke_agent', { agent_name: 'generalist', prompt: 'Do it' }), shell(command), say('Done.')],
  [call('enter_plan_mode', {}), call('exit_plan_mode', { plan_filename: 'plan.md' }), shell(command), say('Done.')],
];

export const argv = (args) => ['gemini', '--output-format', 'stream-json', '--skip-trust', '--yolo', ...args];

/** Its stack traces name the folder that it is installed in. */
export const tidy = (line) => line.replaceAll(/file:\/\/\S*\/node_modules\//g, 'file:///usr/lib/node_modules/');

const exhausted = (message, ...details) => server(429, { code: 429, status: 'RESOURCE_EXHAUSTED', message, details });
const common = commonCases(shell, ['GEMINI_API_KEY']);

export const cases = {
  ...common,
  'sigterm-mid-stream': { ...common['sigterm-mid-stream'], stopAfterMs: 5000 },
  'resume-unknown': { ...model(say('Done.')), args: ['--resume', UNKNOWN_SESSION], ...broke('session') },
  'invalid-key': { ...server(400, { code: 400, message: 'API key not valid.', status: 'INVALID_ARGUMENT' }), ...auth },
  'daily-quota': {
    ...exhausted('You exceeded your current quota, please check your plan and billing details.', {
      '@type': 'type.googleapis.com/google.rpc.QuotaFailure',
      violations: [{ quotaId: 'GenerateRequestsPerDayPerProjectPerModel' }],
    }),
    ...quota('usage_limit'),
  },
  'no-allowance': { ...exhausted('Quota exceeded for metric: free_tier_requests, limit: 0'), ...quota('billing') },
};
