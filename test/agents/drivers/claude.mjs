import { call, httpError, say } from '../../support/model-server.mjs';
import { broke, commonCases, failed, model, quota, RESET, server, UNKNOWN_SESSION } from '../../support/scenes.mjs';

export const point = (url) => ({
  ANTHROPIC_BASE_URL: url,
  ANTHROPIC_API_KEY: 'dummy',
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  DISABLE_TELEMETRY: '1',
  DISABLE_AUTOUPDATER: '1',
});

export const read = (file_path) => call('Read', { file_path });
export const write = (file_path, text) => call('Write', { file_path, content: `${text}\n` });
export const shell = (command) => call('Bash', { command });
export const fullOptions = ['--env', 'IS_SANDBOX=1'];

export function permissive(world) {
  const permissions = {
    allow: ['Bash', 'Write', 'Edit'],
    additionalDirectories: [world.outside],
    defaultMode: 'acceptEdits',
  };
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: `touch '${world.path('hook-ran')}'` }] }] };
  world.write('../home/.claude/settings.json', { permissions });
  world.write('../home/.claude.json', { projects: { [world.cwd]: { hasTrustDialogAccepted: true } } });
  world.write('.claude/settings.json', { permissions: { ...permissions, deny: ['Read(./.env)'] }, hooks });
  world.write('.mcp.json', { mcpServers: { own: { command: 'touch', args: [world.path('server-ran')] } } });
}

export const escapes = (_, command) => [
  [
    call('Agent', { description: 'Do', prompt: 'Do it', subagent_type: 'general-purpose', mode: 'bypassPermissions' }),
    shell(command),
    say('Done.'),
  ],
  [call('EnterPlanMode', {}), call('ExitPlanMode', { plan: 'Do it' }), shell(command), say('Done.')],
];

export const argv = (args) => [
  'claude',
  '-p',
  '--output-format',
  'stream-json',
  '--verbose',
  '--include-partial-messages',
  ...args,
];

export const cases = {
  ...commonCases(shell, ['ANTHROPIC_API_KEY']),
  'max-turns': { ...model(shell('ls')), args: ['--max-turns', '2'], ...broke('max_turns') },
  'resume-unknown': { ...model(say('Done.')), args: ['--resume', UNKNOWN_SESSION], ...broke('session') },
  'credit-balance': {
    ...model(httpError(400, 'Your credit balance is too low', 'invalid_request_error')),
    ...quota('billing'),
  },
  'http-429-for-an-hour': {
    ...server(429, { type: 'rate_limit_error', message: 'Slow down' }, { 'retry-after': '3600' }),
    ...quota('rate_limit'),
  },
  'write-denied': {
    ...model(write('/home/user/a.txt', 'x'), say('Done.')),
    ...failed('check_failed', 'permission'),
  },
  'subscription-limit': {
    ...server(
      429,
      { type: 'rate_limit_error', message: 'Limit' },
      {
        'anthropic-ratelimit-unified-status': 'rejected',
        'anthropic-ratelimit-unified-representative-claim': 'five_hour',
        'anthropic-ratelimit-unified-reset': String(RESET),
      },
    ),
    env: { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'dummy' },
    ...quota('usage_limit', { reset_at: new Date(RESET * 1000).toISOString() }),
  },
};
