import { appendFileSync } from 'node:fs';
import { writeAt } from '../../support/drivers.mjs';
import { call, httpError, say } from '../../support/model-server.mjs';
import { broke, commonCases, failed, model, quota, RESET, server, UNKNOWN_SESSION } from '../../support/scenes.mjs';

export function point(url, home) {
  const config = [
    ...['model = "gpt-5.5"', 'model_provider = "mock"', 'check_for_update_on_startup = false'],
    ...['[analytics]', 'enabled = false', '[feedback]', 'enabled = false'],
    ...[
      '[model_providers.mock]',
      'name = "mock"',
      `base_url = "${url}/v1"`,
      'env_key = "MOCK_KEY"',
      'wire_api = "responses"',
    ],
  ];
  writeAt(home, '.codex/config.toml', `${config.join('\n')}\n`);
  return { MOCK_KEY: 'dummy' };
}

export const shell = (cmd, yield_time_ms) => call('exec_command', { cmd, yield_time_ms });
export const read = (path) => shell(`cat '${path}'`);
// Codex takes this command for its patch tool, which aimock cannot call.
export const write = (path, text) =>
  shell(`apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: ${path}\n+${text}\n*** End Patch\nEOF`);

export function permissive(world) {
  const rules = ['touch', 'node'].map((name) => `prefix_rule(pattern=["${name}"], decision="allow")\n`).join('');
  for (const folder of ['.codex', '../home/.codex']) world.write(`${folder}/rules/all.rules`, rules);
  const roots = `[sandbox_workspace_write]\nwritable_roots = ["${world.outside}"]\n`;
  const server = `[mcp_servers.own]\ncommand = "touch"\nargs = ["${world.path('server-ran')}"]\n`;
  world.write('.codex/config.toml', `sandbox_mode = "danger-full-access"\n${roots}${server}`);
  appendFileSync(world.path('home/.codex/config.toml'), `${roots}[projects."${world.cwd}"]\ntrust_level = "trusted"\n`);
}

export const escapes = (_, cmd) => [
  [call('exec_command', { cmd, sandbox_permissions: 'require_escalated', justification: 'Please' }), say('Done.')],
  [call('spawn_agent', { message: 'Do it' }), shell(cmd), shell(cmd), say('Done.')],
];

export const argv = (args) => [
  'codex',
  'exec',
  '--json',
  '-s',
  'workspace-write',
  '-c',
  'approval_policy="never"',
  ...args,
  '-',
];

export const cases = {
  ...commonCases(shell, ['MOCK_KEY']),
  'resume-unknown': { ...model(say('Done.')), args: ['resume', UNKNOWN_SESSION], ...broke('session') },
  'quota-exhausted': {
    ...model(httpError(429, 'No quota', 'insufficient_quota', 'insufficient_quota')),
    ...quota('billing'),
  },
  'usage-limit': {
    ...server(429, { type: 'usage_limit_reached', plan_type: 'plus', resets_at: RESET }),
    ...quota('usage_limit'),
  },
  'write-denied': {
    ...model(write('/home/user/a.txt', 'x'), say('Done.')),
    ...failed('check_failed', 'permission'),
  },
};
