import { loadReader } from '../../src/adapters/readers.js';
import { BUILT_INS } from '../../src/adapters/registry.js';
import { verdictOf } from '../../src/adapters/verdict.js';
import { absorb, newReading } from '../../src/model/reading.js';

export const NOW = Date.parse('2027-01-02T12:00:00Z');

const formats = [...BUILT_INS, 'acp', 'text'];
const readers = Object.fromEntries(await Promise.all(formats.map(async (cli) => [cli, await loadReader(cli)])));

/** Reads lines, given as text or as events, through an adapter. */
export function replay(cli, stdout, { stderr = [], exitCode = 1, access = 'edit', report } = {}) {
  const reader = readers[cli]({ agent: cli, cli, access, cwd: '/work', options: {} }, () => NOW);
  const reading = newReading();
  const lines = stdout.map((line) => (typeof line === 'string' ? line : JSON.stringify(line)));
  const events = [...lines.flatMap((line) => reader.stdout(line)), ...stderr.flatMap((line) => reader.stderr(line))];
  for (const event of [...events, ...(reader.end?.({ exitCode, report }) ?? [])]) absorb(reading, event, 0);
  return { reading, ...verdictOf(reading, { exitCode, at: NOW }) };
}
