// Records the real CLIs' raw output into test/recordings/. Run it with `npm run record [CLI [CASE]]`.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import {
  CLOSED_URL,
  failingServer,
  httpError,
  pointAt,
  say,
  scriptedModel,
  TOOLS,
} from '../test/support/model-server.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const PATIENCE_MS = 60_000;
const UNKNOWN_SESSION = '11111111-2222-4333-8444-555555555555';
const RESET = 2_000_000_000;

const model = (...replies) => ({ serve: () => scriptedModel(replies) });
const server = (...args) => ({ serve: () => failingServer(...args) });
const completed = { expect: { status: 'completed', result: 'Done.' } };
const failed = (error, cause, more) => ({ expect: { status: 'failed', error, cause, ...more } });
const [auth, network] = ['auth', 'network'].map((cause) => failed('connection_or_auth_failure', cause));
const quota = (cause, more) => failed('quota_exhausted', cause, more);
const broke = (cause) => failed('agent_failed', cause);

const casesFor = ({ shell }) => ({
  success: { ...model(say('Done.')), ...completed },
  'tool-call': {
    ...model({ ...shell('echo 401 Unauthorized; exit 3'), content: 'Let me look.' }, say('Done.')),
    ...completed,
  },
  'http-500-then-fine': { ...model(httpError(500, 'Oops'), httpError(529, 'Overloaded'), say('Done.')), ...completed },
  'http-401': { ...model(httpError(401, 'Bad key', 'authentication_error')), ...auth },
  'http-403': { ...model(httpError(403, 'Not for you', 'permission_error')), ...auth },
  'http-402': { ...model(httpError(402, 'Pay first', 'error')), ...quota('billing') },
  'http-429': { ...model(httpError(429, 'Slow down', 'rate_limit_error')), ...quota('rate_limit') },
  'http-500-forever': { ...model(httpError(500, 'Oops')), ...broke('server') },
  'unknown-model': {
    ...model(httpError(404, 'The model `nope` does not exist', 'not_found_error')),
    args: ['--model', 'nope'],
    ...broke('model'),
  },
  'connection-refused': { serve: () => ({ url: CLOSED_URL, stop() {} }), ...network },
  'no-credentials': { ...model(say('Done.')), env: { ANTHROPIC_API_KEY: undefined, MOCK_KEY: undefined }, ...auth },
  'unknown-flag': { ...model(say('Done.')), args: ['--no-such-flag'], ...broke('incompatible') },
  'sigterm-mid-stream': {
    serve: () => scriptedModel([say('word '.repeat(60))], { latency: 300, chunkSize: 5 }),
    stopAfterMs: 3000,
    ...broke('no_result'),
  },
});

const CLIS = {
  claude: {
    argv: (args) => [
      'claude',
      '-p',
      '--output-format',
      'stream-json',
      '--verbose',
      '--include-partial-messages',
      ...args,
    ],
    cases: {
      ...casesFor(TOOLS.claude),
      'max-turns': { ...model(TOOLS.claude.shell('ls')), args: ['--max-turns', '2'], ...broke('max_turns') },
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
        ...model(TOOLS.claude.write('/home/user/a.txt', 'x'), say('Done.')),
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
    },
  },
  codex: {
    argv: (args) => ['codex', 'exec', '--json', '-s', 'workspace-write', '-c', 'approval_policy="never"', ...args, '-'],
    cases: {
      ...casesFor(TOOLS.codex),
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
        ...model(TOOLS.codex.write('/home/user/a.txt', 'x'), say('Done.')),
        ...failed('check_failed', 'permission'),
      },
    },
  },
};

async function record(argv, { serve, env: ownEnv, stopAfterMs, expect }) {
  const home = mkdtempSync('/var/tmp/subagent-record-');
  const cwd = join(home, 'project');
  const { url, stop } = await serve();
  const env = { ...pointAt(url, home), ...ownEnv };
  execFileSync('git', ['init', '-q', cwd], { env });
  const version = /\d+\.\d+\.\d+/.exec(execFileSync(argv[0], ['--version'], { env }))[0];
  const child = spawn(argv[0], argv.slice(1), { cwd, env, timeout: stopAfterMs ?? PATIENCE_MS });
  child.stdin.on('error', () => {}).end('Do the task');
  const output = [child.stdout, child.stderr].map(async (stream) => Buffer.concat(await stream.toArray()).toString());
  const [code] = await once(child, 'close');
  const [stdout, stderr] = (await Promise.all(output)).map((text) =>
    text.replaceAll(home, '/home/user').split('\n').filter(Boolean).map(withoutInventory),
  );
  await stop();
  rmSync(home, { recursive: true, force: true });
  const never_exited = child.killed && !stopAfterMs;
  return {
    cli: argv[0],
    cli_version: version,
    argv,
    exit_code: never_exited ? null : code,
    never_exited,
    expect,
    stdout,
    stderr,
  };
}

/** Claude Code's first event lists its tools, skills and plugins: kilobytes that no verdict depends on. */
function withoutInventory(line) {
  if (!line.includes('"subtype":"init"')) return line;
  return JSON.stringify(
    Object.fromEntries(Object.entries(JSON.parse(line)).filter(([, value]) => !Array.isArray(value))),
  );
}

const [onlyCli, onlyCase] = process.argv.slice(2);
const recordCli = async ([cli, { argv, cases }]) => {
  mkdirSync(join(root, 'test', 'recordings', cli), { recursive: true });
  for (const [name, scene] of Object.entries(cases).filter(([name]) => name === (onlyCase ?? name))) {
    const recording = await record(argv(scene.args ?? []), scene);
    writeFileSync(
      join(root, 'test', 'recordings', cli, `${name}.json`),
      `${JSON.stringify(recording, undefined, 1)}\n`,
    );
    console.log(cli, name, recording.never_exited ? 'never exited' : `exit ${recording.exit_code}`);
  }
};
await Promise.all(
  Object.entries(CLIS)
    .filter(([cli]) => cli === (onlyCli ?? cli))
    .map(recordCli),
);
