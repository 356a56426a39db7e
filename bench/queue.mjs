// Workers of a queue, all on this machine, beside the same work done here. It needs redis-server. Linux only.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const number = (usual) => ({ type: 'string', default: String(usual) });
const { values } = parseArgs({ options: { files: number(50), runs: number(11), wait: number(3) } });
const bundle = fileURLToPath(new URL('../dist/subagent-cli.cjs', import.meta.url));
const root = mkdtempSync(join(tmpdir(), 'subagent-bench-'));
const [cwd, port] = [join(root, 'work'), '16379'];
const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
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
  for (let file = 0; file < values.files; file++)
    writeFileSync(join(cwd, `f${file}.txt`), `line ${file}\n`.repeat(100));
  const commit = 'git -c user.name=a -c user.email=a@example.com commit -qm files';
  execFileSync('sh', ['-c', `git init -q && git add . && ${commit} && sleep 1 && git status -s`], submitter);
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
  const rss = Number(/^VmHWM:\s+(\d+)/m.exec(readFileSync(`/proc/${children[1].pid}/status`, 'utf8'))[1]) / 1000;
  console.log(`A worker's peak RSS: ${rss.toFixed(0)} MB; Redis has ${redisStat('connected_clients')} clients`);
} finally {
  for (const child of children.reverse()) child.kill('SIGKILL');
  rmSync(root, { recursive: true, force: true, maxRetries: 5 });
}
