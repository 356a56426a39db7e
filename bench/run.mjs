// Whole-process medians, each beside `node -e 0` timed in the same loop, in an empty environment. Linux only.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { bundle, elapsed, logOf, makeRepository, median, newRoot, peakMb, settings, standIn } from './support.mjs';

const { runs, files: fileCount, history: historyCount } = settings({ runs: 31, files: 50, history: 10 });
const root = newRoot();
const [cwd, bin, home] = ['repository', 'bin', 'state'].map((name) => join(root, name));
const options = {
  cwd,
  env: { PATH: `${bin}:/usr/bin:/bin`, HOME: root, SUBAGENT_HOME: home, ANTHROPIC_API_KEY: 'sk-bench-0123456789' },
  encoding: 'utf8',
};

function cli(...args) {
  const { stdout, status } = spawnSync(process.execPath, [bundle, ...args], options);
  if (status !== 0) throw new Error(`${args.join(' ')} gave exit ${status}: ${stdout}`);
  return stdout;
}

const rows = [];
const row = (name, figure, target) => rows.push(`| ${name} | ${figure} | ${target} |`);

async function compare(name, target, measure) {
  const [base, own] = [[], []];
  for (let run = 0; run < runs; run++) {
    base.push(await elapsed(() => spawnSync(process.execPath, ['-e', '0'], options)));
    own.push(await measure());
  }
  const [a, b] = [median(own), median(base)];
  row(name, `${(a / b).toFixed(2)}x (${a.toFixed(1)} ms; node ${b.toFixed(1)} ms)`, target && `${target}x`);
}

let gates = 0;
/** Starts an agent that stays silent until it is released. */
function startGated() {
  const gate = join(root, `gate-${gates++}`);
  execFileSync('mkfifo', [gate]);
  return { ...JSON.parse(cli('claude', 'run', '--bg', '--', gate)), release: () => writeFileSync(gate, '\n') };
}

async function finish(...tasks) {
  for (const task of tasks) task.release();
  cli('wait', ...tasks.map((task) => task.task_id));
  await sleep(30);
}

function prepare() {
  for (const folder of [cwd, bin, home]) mkdirSync(folder);
  symlinkSync(standIn, join(bin, 'claude'));
  for (const name of ['codex', 'opencode', 'codebuddy', 'gemini', 'qwen', 'copilot'])
    symlinkSync(join(bin, 'claude'), join(bin, name));
  const profile = '{ extends: claude, model: big, env: { ANTHROPIC_BASE_URL: "http://127.0.0.1:9" } }';
  writeFileSync(join(home, 'config.yaml'), `max_parallel: 8\nagents:\n  other: ${profile}\n`);
  makeRepository(options, fileCount);
  writeFileSync(join(root, 'items'), 'now\n'.repeat(historyCount));
  cli('claude', 'run', '--each-line', join(root, 'items'), '--access', 'read', '--', '{item}');
}

async function measureCommands() {
  const reply = cli('claude', 'run', '--task-id', 'done', '--', 'now');
  await compare('`status ID`', 1.6, () => elapsed(() => cli('status', 'done')));
  await compare('`result ID`', 1.6, () => elapsed(() => cli('result', 'done')));
  await compare('`status`', 1.6, () => elapsed(() => cli('status')));
  cli('agents');
  await compare('`agents`, versions cached', 3, () => elapsed(() => cli('agents')));
  const running = startGated();
  await sleep(500);
  await compare('`status ID`, running', 1.6, () => elapsed(() => cli('status', running.task_id)));
  await finish(running);
  await compare('`run --bg`, to its return', 2, async () => {
    const ms = await elapsed(() => cli('claude', 'run', '--bg', '--task-id', `bg${gates++}`, '--', 'now'));
    cli('wait');
    await sleep(30);
    return ms;
  });
  await compare('The agent exits, to `wait` returning', 3, async () => {
    const task = startGated();
    const waiter = spawn(process.execPath, [bundle, 'wait', task.task_id], { ...options, stdio: 'ignore' });
    await sleep(400 + fileCount / 50);
    const start = performance.now();
    task.release();
    const [code] = await once(waiter, 'exit');
    const ms = performance.now() - start;
    if (code !== 0) throw new Error(`wait gave exit ${code}`);
    await sleep(30);
    return ms;
  });
  await compare('`run`, whole, with an instant agent', '', () => elapsed(() => cli('claude', 'run', '--', 'now')));
  row('Reply for a one-line answer', `${reply.length} bytes; from \`wait\` ${cli('wait', 'done').length}`, '400 bytes');
}

const proc = (pid, file) => readFileSync(`/proc/${pid}/${file}`, 'utf8');
const threadsOf = (pid) => readdirSync(`/proc/${pid}/task`).map((thread) => `${pid}/task/${thread}`);
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

async function measureFootprint() {
  const tasks = Array.from({ length: 8 }, startGated);
  await sleep(3000);
  // A submission is its supervisor and the shell that holds the agent.
  const pids = tasks.flatMap(({ pid }) => [pid, ...proc(pid, `task/${pid}/children`).split(' ').filter(Boolean)]);
  const kilobytes = sum(pids.map((pid) => Number(/^Pss: +(\d+)/m.exec(proc(pid, 'smaps_rollup'))[1])));
  row('Memory per submission (PSS, 8 running)', `${((kilobytes * 1024) / 1e6 / tasks.length).toFixed(1)} MB`, '15 MB');
  const cpuNs = () => sum(pids.flatMap(threadsOf).map((thread) => Number(proc(thread, 'schedstat').split(' ')[0])));
  const [before, seconds] = [cpuNs(), 20];
  await sleep(seconds * 1000);
  row(
    'CPU per task while its agent is silent',
    `${((cpuNs() - before) / 1e7 / seconds / tasks.length).toFixed(2)}%`,
    '0.5%',
  );
  await finish(...tasks);
}

/** The agent is held while the log is written for it, so that only the reading is timed. */
async function measureLog() {
  const task = startGated();
  await sleep(500);
  const log = logOf(200e6);
  process.kill(task.pid, 'SIGSTOP');
  appendFileSync(join(home, 'tasks', task.task_id, 'attempt-1', 'stdout'), log);
  task.release();
  const start = performance.now();
  process.kill(task.pid, 'SIGCONT');
  let peak = 0;
  for (let now = 1; now; await sleep(5)) {
    now = existsSync(`/proc/${task.pid}`) && peakMb(task.pid);
    peak = Math.max(peak, now || 0);
  }
  const speed = log.length / 1000 / (performance.now() - start);
  cli('wait', task.task_id);
  row('Reading a 200 MB log', `${speed.toFixed(0)} MB/s, in ${peak.toFixed(0)} MB (peak RSS)`, '100 MB/s, 150 MB');
  return task.task_id;
}

function measureLibrary(longLog) {
  const script = join(import.meta.dirname, 'library.mjs');
  const { importMs, nodeMs, addedMs, statusMs, eventsMs, count, peak } = JSON.parse(
    execFileSync(process.execPath, [script, runs, longLog], options),
  );
  const ratio = (ms) => `${(ms / nodeMs).toFixed(2)}x (${ms.toFixed(2)} ms; node ${nodeMs.toFixed(1)} ms)`;
  row('Library: importing it', ratio(importMs), '');
  row('Library: `status(id)`', ratio(statusMs), '1 ms');
  row("Library: `run`, less the agent's own time", ratio(addedMs), '5x');
  row(`Library: ${count} \`events\` of that log`, `${(2e5 / eventsMs).toFixed(0)} MB/s, in ${peak.toFixed(0)} MB`, '');
}

try {
  prepare();
  await measureCommands();
  await measureFootprint();
  measureLibrary(await measureLog());
  console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0].model}`);
  console.log(`Medians of ${runs}; ${fileCount} files in the repository, ${historyCount} old tasks\n`);
  console.log(['| | Measured | Target |', '|---|---|---|', ...rows].join('\n'));
} finally {
  spawnSync(process.execPath, [bundle, 'cancel', '--all'], options);
  rmSync(root, { recursive: true, force: true, maxRetries: 5 });
}
