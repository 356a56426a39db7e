// The parts of a recording's case: what the model server does, and the verdict that the output must get.
import { CLOSED_URL, failingServer, httpError, say, scriptedModel } from './model-server.mjs';

export const UNKNOWN_SESSION = '11111111-2222-4333-8444-555555555555';
export const RESET = 2_000_000_000;

export const model = (...replies) => ({ serve: () => scriptedModel(replies) });
export const server = (...args) => ({ serve: () => failingServer(...args) });
export const completed = { expect: { status: 'completed', result: 'Done.' } };
export const failed = (error, cause, more) => ({ expect: { status: 'failed', error, cause, ...more } });
export const [auth, network] = ['auth', 'network'].map((cause) => failed('connection_or_auth_failure', cause));
export const quota = (cause, more) => failed('quota_exhausted', cause, more);
export const broke = (cause) => failed('agent_failed', cause);

/** The cases that every CLI has. `keys` are the variables that hold its credentials. */
export const commonCases = (shell, keys) => ({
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
  'no-credentials': { ...model(say('Done.')), env: Object.fromEntries(keys.map((key) => [key, undefined])), ...auth },
  'unknown-flag': { ...model(say('Done.')), args: ['--no-such-flag'], ...broke('incompatible') },
  'sigterm-mid-stream': {
    serve: () => scriptedModel([say('word '.repeat(60))], { latency: 300, chunkSize: 5 }),
    stopAfterMs: 3000,
    ...broke('no_result'),
  },
});
