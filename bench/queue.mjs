// Workers of a queue, all on this machine, beside the same work done here. It needs redis-server. Linux only.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { bundle, makeRepository, median, newRoot, peakMb, settings } from './support.mjs';

const values = settings({ files: 50, runs: 11, wait: 3 });
const root = newRoot();
const [cwd, port] = [join(root, 'work'), '16379'];
const CONFIG = `agents:
  quick: { command: [sh, -c, "echo x >new; echo ok"] }
  slow: { command: [sh, -c, "sleep ${values.wait}; echo x >new; echo ok"] }
`;

function machine(name) {
  mkdirSync(join(root, name), { recursive: true });
  writeFileSync(join(root, name, 'config.yaml'), CONFIG);
  const env = {
    PATH: '/usr/bin:/bin',
    HOME: root,
    SUBAGENT_HOME: join(root, name),
    SUBAGENT_REDIS_URL: `redis://127.0.0.1:${port}`,
  };
  return { cwd, env };
}

const children = [spawn('redis-server', ['--port', port, '--bind', '127.0.0.1', '--save', ''])];
const submitter = machine('submitter');

async function addWorker() {
  const args = [bundle, 'worker', '--queue', 'q', '--agent', 'quick,slow', '--max-parallel', '2'];
  children.push(spawn(process.execPath, args, machine(`worker-${children.length}`)));
  await once(children.at(-1).stdout, 'data');
}

function time(...args) {
  const start = performance.now();
  execFileSync(process.execPath, [bundle, 'run', ...args, '--', 'Go'], submitter);
  return performance.now() - start;
}

function group(count, agent) {
  writeFileSync(join(root, 'items'), Array.from({ length: count }, (_, item) => `${item}\n`).join(''));
  return time('--agent', agent, '--queue', 'q', '--each-line', join(root, 'items'));
}

const redisStat = (name) =>
  Number(new RegExp(`${name}:([\\d.]+)`).exec(execFileSync('redis-cli', ['-p', port, 'info']))[1]);

try {
  mkdirSync(cwd);
  makeRepository(submitter, values.files, 100);
  await addWorker();
  await sleep(500);
  console.log(`The first task, which brings the base: ${time('--agent', 'quick', '--queue', 'q').toFixed(0)} ms`);
  const pairs = Array.from({ length: values.runs }, () => [
    time('--agent', 'quick', '--worktree'),
    time('--agent', 'quick', '--queue', 'q'),
  ]);
  const [here, there] = [0, 1].map((index) => median(pairs.map((pair) => pair[index])));
  console.log(
    `A whole run: ${here.toFixed(0)} ms in a worktree here, ${there.toFixed(0)} ms through the queue; ${(there - here).toFixed(0)} ms more`,
  );
  const one = group(24, 'slow');
  for (let more = 0; more < 3; more++) await addWorker();
  group(16, 'quick');
  const four = group(24, 'slow');
  console.log(
    `24 tasks that wait ${values.wait} s, two at a time on each worker: four workers are ${(one / four).toFixed(2)} times as fast as one`,
  );

  const [commands, cpu] = [
    redisStat('total_commands_processed'),
    redisStat('used_cpu_user') + redisStat('used_cpu_sys'),
  ];
  const seconds = group(100, 'quick') / 1000;
  const spent = redisStat('used_cpu_user') + redisStat('used_cpu_sys') - cpu;
  console.log(
    `100 instant tasks: ${(100 / seconds).toFixed(1)} a second; each ${((redisStat('total_commands_processed') - commands) / 100).toFixed(0)} Redis commands and ${(spent * 10).toFixed(1)} ms of its CPU`,
  );
  const rss = peakMb(children[1].pid);
  console.log(`A worker's peak RSS: ${rss.toFixed(0)} MB; Redis has ${redisStat('connected_clients')} clients`);
} finally {
  for (const child of children.reverse()) child.kill('SIGKILL');
  rmSync(root, { recursive: true, force: true, maxRetries: 5 });
}
