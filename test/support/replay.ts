import { readerFor } from '../../src/adapters/readers.js';
import { verdictOf } from '../../src/adapters/verdict.js';
import { absorb, newReading } from '../../src/model/reading.js';

export const NOW = Date.parse('2027-01-02T12:00:00Z');

/** Reads lines, given as text or as events, through an adapter. */
export function replay(cli, stdout, { stderr = [], exitCode = 1 } = {}) {
  const reader = readerFor({ agent: cli, access: 'edit', cwd: '/work' }, () => NOW);
  const reading = newReading();
  const lines = stdout.map((line) => (typeof line === 'string' ? line : JSON.stringify(line)));
  const events = [...lines.flatMap((line) => reader.stdout(line)), ...stderr.flatMap((line) => reader.stderr(line))];
  for (const event of events) absorb(reading, event, 0);
  return { reading, ...verdictOf(reading, { exitCode, at: NOW }) };
}
