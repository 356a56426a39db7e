// What the benchmarks share. Linux only.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';

export const bundle = join(import.meta.dirname, '../dist/subagent-cli.cjs');
export const standIn = join(import.meta.dirname, 'agent.sh');

export const newRoot = () => mkdtempSync(join(tmpdir(), 'subagent-bench-'));
export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** The numbers given as `--name N`, else the usual ones. */
export function settings(usual) {
  const options = Object.entries(usual).map(([name, value]) => [name, { type: 'string', default: String(value) }]);
  const { values } = parseArgs({ options: Object.fromEntries(options) });
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, Number(value)]));
}

export async function elapsed(action) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

export function peakMb(pid) {
  return (Number(/^VmHWM:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0) * 1024) / 1e6;
}

/** In `options.cwd`, as a checkout that was not made this second: git reads again each file that is as new as its index. */
export function makeRepository(options, files, lines = 1) {
  for (let file = 0; file < files; file++) {
    mkdirSync(join(options.cwd, `d${file >> 6}`), { recursive: true });
    writeFileSync(join(options.cwd, `d${file >> 6}`, `f${file}.txt`), `line ${file}\n`.repeat(lines));
  }
  writeFileSync(join(options.env.HOME, '.gitconfig'), '[user]\nname = a\nemail = a@example.com\n[gc]\nauto = 0\n');
  const script = 'git init -q && git add . && git commit -qm files && sleep 1 && git status -s && sync';
  execFileSync('sh', ['-c', script], options);
}

/** Claude Code's lines, in the proportions of a real turn. */
export function logOf(bytes) {
  const assistant = (id, block) => ({ type: 'assistant', message: { id, content: [block] } });
  const delta = {
    type: 'stream_event',
    event: { type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text: 'a few words ' } },
    session_id: 'session '.repeat(9),
  };
  const output = {
    type: 'tool_result',
    tool_use_id: 'c',
    content: 'const a = "é";\n'.repeat(Math.min(200, bytes / 50)),
  };
  const turn = [
    ...Array(bytes > 10_000 ? 10 : 1).fill(delta),
    assistant('n', { type: 'text', text: 'a few words '.repeat(10) }),
    assistant('m', { type: 'tool_use', id: 'c', name: 'Read', input: { file_path: '/a' } }),
    { type: 'user', message: { content: [output] } },
  ]
    .map((event) => `${JSON.stringify(event)}\n`)
    .join('');
  return Buffer.alloc(Math.ceil(bytes / Buffer.byteLength(turn)) * Buffer.byteLength(turn), turn);
}
