import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { isFinished } from '../../src/model/task.js';
import { canApply, transition } from '../../src/model/transition.js';

const failure = { cause: 'exit', detail: '' };
const ends = [
  { phase: 'completed' },
  { phase: 'cancelled' },
  { phase: 'failed', failure },
  { phase: 'failed', failure: { ...failure, transient: true } },
];
const changes = fc.constantFrom(
  ...['admit', 'launch', 'hold', 'cancel', 'resume'].map((type) => ({ type, chain: [] })),
  { type: 'stop', stop: { phase: 'cancelled' } },
  { type: 'fail', failure },
  ...ends.flatMap((outcome) => [true, false].map((answered) => ({ type: 'end', attempt: { outcome, answered } }))),
);

test('completed is final, only resume leaves an end, and only a start that did no work is repeated', async () => {
  await fc.assert(
    fc.property(fc.array(changes, { minLength: 100, maxLength: 200 }), (sequence) => {
      let task = {
        key: 'k',
        request: { options: {} },
        revision: 0,
        state: { phase: 'queued' },
        attempts: [],
        resumed_after: 0,
      };
      for (const change of sequence) {
        if (!canApply(task, change.type)) continue;
        expect(task.state.phase).not.toBe('completed');
        if (isFinished(task.state)) expect(change.type).toBe('resume');
        task = transition(task, change);
        if (change.type === 'end' && change.attempt.answered) expect(isFinished(task.state)).toBe(true);
        expect(task.attempts.length - task.resumed_after).toBeLessThanOrEqual(3);
      }
    }),
    { seed: 20_270_102 },
  );
});

test('a change that does not apply throws', () => {
  expect(() => transition({ key: 'k', state: { phase: 'completed' } }, { type: 'resume' })).toThrow(/cannot resume/);
});
