// Large groups, and worktrees beside the same work typed as git commands. Linux only.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { bundle, makeRepository, median, newRoot, peakMb, settings } from './support.mjs';

const { tasks: taskCount, files: fileCount, runs } = settings({ tasks: 1000, files: 5000, runs: 5 });
const root = newRoot();
const EDIT = 'echo changed >>d0/f$n.txt; echo new >new$n.txt';
const CONFIG = `agents:\n  trivial: { command: [echo, ok] }\n  editor: { command: [sh, -c, "read n; ${EDIT}; echo ok"] }\n`;

let worlds = 0;
function newWorld(items) {
  const [cwd, home] = ['work', 'state'].map((name) => join(root, `${name}-${worlds}`));
  const list = join(root, `items-${worlds++}`);
  for (const folder of [cwd, home]) mkdirSync(folder);
  writeFileSync(join(home, 'config.yaml'), CONFIG);
  writeFileSync(list, Array.from({ length: items }, (_, item) => `${item}\n`).join(''));
  return { list, home, options: { cwd, env: { PATH: '/usr/bin:/bin', HOME: root, SUBAGENT_HOME: home } } };
}

/** A foreground `run`, from its start to its reply. */
async function timeRun({ list, options }, agent, ...args) {
  execFileSync('sync');
  const start = performance.now();
  const child = spawn(process.execPath, [bundle, agent, 'run', '--each-line', list, ...args, '--', '{item}'], options);
  const [reply, [code]] = await Promise.all([text(child.stdout), once(child, 'exit')]);
  if (code !== 0) throw new Error(`run gave exit ${code}: ${reply.slice(0, 1000)}`);
  return (performance.now() - start) / 1000;
}

async function measureGroup(count) {
  const world = newWorld(count);
  let peak = 0;
  const sample = () => {
    try {
      const [group] = readdirSync(join(world.home, 'groups'));
      const { role, identity } = JSON.parse(readFileSync(join(world.home, 'groups', group, 'owner-1'), 'utf8'));
      if (role === 'supervisor') peak = Math.max(peak, peakMb(identity.pid));
    } catch {
      // The supervisor is not there yet, or no more.
    }
  };
  const timer = setInterval(sample, 100);
  const seconds = await timeRun(world, 'trivial').finally(() => clearInterval(timer));
  console.log(
    `${count} trivial tasks: ${seconds.toFixed(1)} s, ${(count / seconds).toFixed(0)} a second; the supervisor's peak RSS ${peak.toFixed(0)} MB`,
  );
  return seconds;
}

function newRepository() {
  const world = newWorld(10);
  makeRepository(world.options, fileCount, 100);
  return world;
}

function timeBareGit({ home, options }) {
  const script = `set -e
for n in 0 1 2 3 4 5 6 7 8 9; do
  git worktree add -q -b task$n "$1/$n"
  (cd "$1/$n"; ${EDIT}; git add -A; git commit -qm work)
done
for n in 0 1 2 3 4 5 6 7 8 9; do git merge -q --no-edit task$n; done`;
  const start = performance.now();
  execFileSync('sh', ['-c', script, 'sh', home], options);
  return (performance.now() - start) / 1000;
}

try {
  if (taskCount > 0) {
    const [few, many] = [await measureGroup(taskCount), await measureGroup(taskCount * 10)];
    console.log(`Ten times the tasks: ${(many / few).toFixed(1)} times as long`);
  }
  const [ours, bare] = [[], []];
  for (let run = 0; run < runs; run++) {
    bare.push(timeBareGit(newRepository()));
    ours.push(await timeRun(newRepository(), 'editor', '--apply'));
  }
  const [a, b] = [median(ours), median(bare)];
  if (runs > 0)
    console.log(
      `Ten worktree tasks and their apply, ${fileCount} files: ${(a / b).toFixed(2)}x bare git (${a.toFixed(2)} s; ${b.toFixed(2)} s)`,
    );
} finally {
  rmSync(root, { recursive: true, force: true, maxRetries: 5 });
}
