// Writes test/kept-state/format-N.json, which every later release must open: node scripts/sealed.mjs scripts/keep-state.mjs
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { emptyPlace, IN_PROJECT, KEPT, linesOf, PLACE, pack, unpack } from '../test/support/kept-state.mjs';

/** Makes the file that its prompt names first. It fails on `broken`, unless it is resumed. */
const AGENT = `#!/bin/sh
read -r name _
name=$(printf %s "$name" | tr -cd a-z)
case "$*" in *--resume*) name=resumed ;; esac
echo '{"type":"system","subtype":"init","session_id":"s1"}'
[ "$name" = broken ] && exit 1
echo x >"$name"
echo '{"type":"result","subtype":"success","result":"Made '"$name"'","total_cost_usd":0.01,"usage":{"input_tokens":9,"output_tokens":1}}'
`;

const file = (name, text, mode = 0o644) => ({ name, text, mode });

emptyPlace();
unpack([
  file('bin/claude', AGENT, 0o755),
  file('project/.gitignore', 'tasks\n'),
  file('project/.subagent/config.yaml', 'board:\n  dev: { source: { folder: tasks }, approval: true, apply: true }\n'),
  file('project/tasks/todo/item.md', 'item'),
  file('state/config.yaml', 'agents:\n  helper: { extends: claude }\n', 0o600),
  file('lines', 'one\ntwo\n'),
]);
const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
for (const args of ['init -q --template=', 'add -A', 'commit -qm start'])
  execFileSync('git', [...identity, ...args.split(' ')], IN_PROJECT);
const WORK = [
  'trust --yes',
  'run --task-id done -- done',
  'send done -- more',
  'run --task-id broken -- broken',
  'run --task-id team --agent claude --team helper -- team',
  `run --task-id group --each-line ${PLACE}/lines --worktree --verify true -- {item}`,
  'run --task-id held --approval -- held',
  'serve --once',
];
for (const line of WORK) {
  const [reply] = linesOf(...line.split(' '));
  if (reply.error && !reply.status) throw new Error(`${line}: ${reply.detail}`);
}
// As after a reboot: the supervisors of the held tasks are gone.
await sleep(400);
for (const { name, text } of pack().filter(({ name }) => /owner-\d+$/.test(name))) {
  const pid = JSON.parse(text).identity?.pid;
  const command = existsSync(`/proc/${pid}`) ? readFileSync(`/proc/${pid}/cmdline`, 'utf8') : '';
  if (command.includes(name.split('/')[2])) process.kill(pid, 'SIGKILL');
}
await sleep(400);

const ASKED = ['status --all', 'usage', 'result group', 'result done', 'result broken', 'result team', 'logs done'];
const replies = Object.fromEntries(ASKED.map((line) => [line, linesOf(...line.split(' '))]));
const files = pack();
const { format } = JSON.parse(readFileSync(join(PLACE, files.find(({ name }) => name.endsWith('task.json')).name)));
const text = JSON.stringify({ replies, files }, undefined, 1)
  .replaceAll(`"${hostname()}\\"`, '"{host}\\"')
  .replaceAll(readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim(), 'earlier');
mkdirSync(KEPT, { recursive: true });
// What a release has written is never written anew.
writeFileSync(join(KEPT, `format-${format}.json`), `${text}\n`, { flag: 'wx' });
