// Every command, through each interface, in a small world and in a large one. `--keep 1` leaves both, for a profiler. Linux only.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as library from '../dist/index.js';
import { bundle, elapsed, logOf, makeRepository, median, newRoot, settings, standIn } from './support.mjs';

const { runs, keep, ...large } = settings({ runs: 3, keep: 0, tasks: 10_000, files: 50_000, megabytes: 500 });
const CONFIG = `agents:
  editor: { command: [sh, -c, 'read n; echo "$n" >>d0/f0.txt; echo ok'] }
  judge: { extends: claude, env: { ANSWER: '{\\"verdict\\":\\"approve\\",\\"findings\\":[]}' } }
`;
const table = new Map();
const note = (name, ms) => table.set(name, [...(table.get(name) ?? []), ms]);

async function time(name, action, times = runs) {
  const all = [];
  for (let run = 0; run < times; run++) all.push(await elapsed(action));
  note(name, median(all));
  console.error(name, median(all).toFixed(1));
}

class World {
  root = newRoot();
  options = {
    cwd: join(this.root, 'work'),
    env: { PATH: `${this.root}:/usr/bin:/bin`, HOME: this.root, SUBAGENT_HOME: join(this.root, 'state') },
    maxBuffer: 1e9,
  };

  constructor({ tasks, files }) {
    for (const folder of ['work', 'state']) mkdirSync(join(this.root, folder));
    symlinkSync(standIn, join(this.root, 'claude'));
    writeFileSync(join(this.root, 'state/config.yaml'), CONFIG);
    writeFileSync(join(this.root, 'items'), 'now\n'.repeat(tasks));
    makeRepository(this.options, files);
  }

  cli(line, stdout = 'pipe', status = 0) {
    const stdio = ['ignore', stdout, 'inherit'];
    const ran = spawnSync(process.execPath, [bundle, ...line.split(' ')], { ...this.options, stdio });
    if (ran.status !== status) throw new Error(`${line} gave exit ${ran.status}: ${ran.stdout}`);
    return ran.stdout;
  }

  /** Once, for a command that changes the world. */
  step(name, line) {
    return time(name, () => this.cli(line), 1);
  }

  async read(...lines) {
    for (const line of lines) await time(`\`${line}\``, () => this.cli(line, 'ignore'));
  }
}

async function measureGroup(world) {
  const group = 'claude run --task-id GROUP --each-line ../items --access read';
  await world.step('`run --dry-run`, a group', `${group} --dry-run -- {item}`);
  await world.step('`run --bg --approval`, a group', `${group} --bg --approval -- {item}`);
  await world.step('`cancel GROUP`', 'cancel GROUP');
  await world.step('`cleanup GROUP`', 'cleanup GROUP');
  await world.step('`run`, a group', `${group} -- {item}`);
  await world.read('status GROUP', 'result GROUP', 'wait GROUP', 'logs GROUP');
}

async function measureHistory(world) {
  await world.step('`run`, one task', 'claude run --task-id ID -- now');
  await world.read(
    'status ID',
    'result ID',
    'status',
    'status --agent editor',
    'status --all',
    'wait',
    'usage --by day',
  );
  await world.read('cancel --all', 'agents claude', 'cleanup --older-than 7d');
  await world.step('`send`', 'send ID -- now');
}

async function measureLog(world, bytes) {
  const gate = join(world.root, 'gate');
  execFileSync('mkfifo', [gate]);
  world.cli(`claude run --bg --task-id LOG --access read -- ${gate}`);
  await sleep(500);
  const key = execFileSync('ls', ['-t', join(world.root, 'state/tasks')], { encoding: 'utf8' }).split('\n')[0];
  appendFileSync(join(world.root, 'state/tasks', key, 'attempt-1/stdout'), logOf(bytes));
  await time('`status LOG`, running', () => world.cli('status LOG'));
  await time('`result LOG`, running', () => world.cli('result LOG', 'pipe', 3));
  writeFileSync(gate, '\n');
  world.cli('wait LOG');
  await world.read('result LOG', 'logs LOG', 'logs LOG --raw');
}

async function measureRepository(world) {
  await world.step('`run --worktree`', 'editor run --task-id EDIT --worktree -- 1');
  await world.read('result EDIT --diff');
  await world.step('`apply EDIT`', 'apply EDIT');
  await world.step('`review`', 'review --agent judge');
  await world.step('`run --verify --review --apply`', 'editor run --verify true --review judge --apply -- 3');
}

async function measureLibrary(world) {
  process.chdir(world.options.cwd);
  process.env = world.options.env;
  const calls = {
    "status('ID')": () => library.status('ID'),
    'status()': () => library.status(),
    "result('GROUP')": () => library.result('GROUP'),
    'usage()': () => library.usage(),
    'run({ bg })': () => library.run({ agent: 'claude', prompt: 'now', access: 'read', bg: true }),
    "events('LOG')": async () => {
      for await (const _ of library.events('LOG'));
    },
  };
  for (const [name, call] of Object.entries(calls)) await time(`Library: \`${name}\``, call);
}

async function measureServer(world) {
  const server = spawn(process.execPath, [bundle, 'serve', '--port', '0'], world.options);
  try {
    const { url, token } = JSON.parse((await once(server.stdout, 'data'))[0]);
    const call = async (path, body) => {
      const headers = { authorization: `Bearer ${token}` };
      const reply = await fetch(`${url}/api/${path}`, { headers, ...(body && { method: 'POST', body }) });
      if (!reply.ok) throw new Error(`${path}: ${await reply.text()}`);
      return reply;
    };
    const drain = async (...args) => (await call(...args)).body.pipeTo(new WritableStream());
    while ((await (await call('health')).json()).loading) await sleep(20);
    for (const path of ['tasks', 'tasks/ID', 'tasks/GROUP', 'tasks/EDIT?diff', 'tasks/LOG/logs', 'usage', 'events'])
      await time(`\`GET ${path}\``, () => drain(path));
    await time('`POST tasks`', () => drain('tasks', '{"agent":"claude","prompt":"now","access":"read"}'));
  } finally {
    server.kill();
  }
}

for (const size of [{ tasks: 10, files: 50, megabytes: 0.001 }, large]) {
  const world = new World(size);
  try {
    await time('`node -e 0`', () => spawnSync(process.execPath, ['-e', '0'], world.options), 21);
    await measureGroup(world);
    await measureHistory(world);
    await measureLog(world, size.megabytes * 1e6);
    await measureRepository(world);
    await measureLibrary(world);
    await measureServer(world);
    world.cli('wait');
    if (!keep) await world.step('`cleanup`, of all that', 'cleanup');
  } finally {
    world.cli('cancel --all');
    process.chdir('/');
    if (keep) console.error(`Kept ${world.root}`);
    else rmSync(world.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

const base = table.get('`node -e 0`');
const cell = (ms, index) => `${Number((ms / base[index]).toPrecision(2))}x (${Number(ms.toPrecision(3))} ms)`;
console.log('| | Small | Large |\n|---|---|---|');
for (const [name, times] of table) console.log(`| ${name} | ${times.map(cell).join(' | ')} |`);
