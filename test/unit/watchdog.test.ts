import { expect, test } from 'vitest';
import { absorb, newReading } from '../../src/model/reading.js';
import { reasonToStop } from '../../src/model/watchdog.js';

const retries = (cause, ...seconds) => seconds.map((at) => [at, { type: 'retry', failure: { cause, detail: cause } }]);
const answer = (at) => [[at, { type: 'text', text: 'hi' }]];
const delta = (at) => [[at, { type: 'delta', text: 'h' }]];

test.each([
  ['two 401s', retries('auth', 0, 1), 60, undefined],
  ['a third 401', retries('auth', 0, 1, 2), 2, 'auth'],
  ['three 401s with progress between', [...retries('auth', 0, 1), ...answer(2), ...retries('auth', 3)], 3, undefined],
  [
    'three 401s, not in a row',
    [...retries('auth', 0, 1), ...retries('server', 2), ...retries('auth', 3)],
    3,
    undefined,
  ],
  ['a spent quota', retries('billing', 0), 0, 'billing'],
  ['one lost connection and a model that thinks', retries('network', 0), 600, undefined],
  ['connection errors for 6 s', retries('network', 0, 1, 2, 4), 6, undefined],
  ['connection errors for 8 s', retries('network', 0, 1, 2, 4), 8, 'network'],
  ['two connection errors 8 s apart', retries('network', 3, 11), 11, 'network'],
  ['connection errors, then output', [...retries('network', 0, 1, 2, 4), ...delta(7)], 400, undefined],
  ['a short outage after an answer', [...answer(0), ...retries('network', 1, 5, 20, 200)], 299, undefined],
  ['a long outage after an answer', [...answer(0), ...retries('network', 1, 5, 20, 200)], 301, 'network'],
  [
    'three refusals, and a fourth try announced for much later',
    [0, 2, 6].map((at) => [at, { type: 'retry', failure: { cause: 'network' }, delay_ms: 8000 }]),
    8,
    'network',
  ],
  ['500s for five minutes', retries('server', 0, 10, 290), 300, 'server'],
  ['one 429 and a long wait', retries('rate_limit', 0), 300, 'rate_limit'],
  [
    'a wait of an hour, announced',
    [[0, { type: 'retry', failure: { cause: 'rate_limit' }, delay_ms: 3_600_000 }]],
    0,
    'rate_limit',
  ],
  ['silence for 30 minutes', answer(0), 1800, 'idle'],
])('%s', (_, events, seconds, cause) => {
  const reading = newReading();
  for (const [at, event] of events) absorb(reading, event, at * 1000);
  const vitals = { now: seconds * 1000, runningMs: seconds * 1000, lastOutputAt: 0, logBytes: 0, caughtUp: true };
  expect(reasonToStop(reading, vitals, { options: {} })?.failure.cause).toBe(cause);
});
