import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { newestOf } from '../../src/server/newest.js';

test('the newest happenings are the start of all of them, sorted', () => {
  const times = fc.array(fc.array(fc.nat(20), { maxLength: 4 }), { maxLength: 30, size: 'max' });
  const agrees = (tasks, count) => {
    const summaries = tasks.map((own, row) => ({ row, happenings: own.map((at, index) => ({ at, index })) }));
    const all = summaries.flatMap(({ row, happenings }) =>
      happenings.toReversed().map((happening) => ({ happening, row })),
    );
    const wanted = all.filter(({ row }) => row % 3 > 0).sort((a, b) => b.happening.at - a.happening.at);
    expect(newestOf(summaries, count, (_, row) => row % 3 > 0)).toEqual(wanted.slice(0, count));
  };
  fc.assert(fc.property(times, fc.nat(8), agrees), { seed: 1 });
});
