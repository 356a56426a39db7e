import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { afterAll, expect, test, vi } from 'vitest';
import { dropClaim, holderOf, takeClaim } from '../../src/os/claim.js';
import { startAwakeClock } from '../../src/os/clock.js';
import { findExecutable } from '../../src/os/executable.js';
import { identify, livenessOf } from '../../src/os/identity.js';
import { Tail } from '../../src/os/tail.js';

const folder = mkdtempSync(join(tmpdir(), 'subagent-os-'));
afterAll(() => rmSync(folder, { recursive: true }));

test('however the bytes arrive, a tail gives whole lines', async () => {
  const path = join(folder, 'log');
  const texts = fc.array(fc.oneof(fc.string({ unit: 'binary' }), fc.constant('é'.repeat(200_000))), { maxLength: 6 });
  await fc.assert(
    fc.property(texts, fc.array(fc.double({ min: 0, max: 1, noNaN: true })), (lines, cuts) => {
      const bytes = Buffer.from(lines.join('\n'));
      let text = '';
      const take = (run) => {
        text += run.toString();
      };
      const tail = new Tail(path, { lines: take });
      writeFileSync(path, '');
      let written = 0;
      for (const end of [...cuts, 1].map((cut) => Math.floor(cut * bytes.length)).sort((a, b) => a - b)) {
        appendFileSync(path, bytes.subarray(written, end));
        written = end;
        tail.measure();
        while (tail.read());
        expect(text === '' || text.endsWith('\n')).toBe(true);
      }
      tail.flush();
      expect(text === lines.join('\n')).toBe(true);
    }),
    { seed: 20_270_102, numRuns: 60 },
  );
});

test('a claim is exclusive, and a late drop does not harm the next holder', () => {
  const [path, draft] = [join(folder, 'claim'), join(folder, 'draft')];
  expect([takeClaim(path, 'a', draft), takeClaim(path, 'b', draft)]).toEqual([true, false]);
  dropClaim(path, 'a');
  expect(takeClaim(path, 'b', draft)).toBe(true);
  dropClaim(path, 'a');
  expect(holderOf(path)).toBe('b');
});

test("on Windows, npm's .cmd shim is found, not the shell script beside it", () => {
  for (const name of ['tool', 'tool.cmd']) writeFileSync(join(folder, name), '', { mode: 0o755 });
  expect(findExecutable('tool', { PATH: folder, PATHEXT: '.EXE;.CMD' }, 'win32')).toBe(join(folder, 'tool.cmd'));
});

test('liveness has three answers', () => {
  const self = identify(process.pid);
  expect(livenessOf(self)).toBe('alive');
  expect(livenessOf({ ...self, start: self.start + 1 })).toBe('dead');
  expect(livenessOf({ ...self, host: 'another', boot: 'another' })).toBe('unknown');
});

test('a night asleep is not running time', () => {
  const uptime = vi.spyOn(process, 'uptime').mockReturnValue(10);
  const clock = startAwakeClock();
  const readings = [11, 11 + 8 * 3600].map((seconds) => uptime.mockReturnValue(seconds) && clock());
  uptime.mockRestore();
  expect(readings).toEqual([1000, 6000]);
});
