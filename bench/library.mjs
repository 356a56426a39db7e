// run.mjs starts this in its repository, with its environment, and reads the figures.
import { spawnSync } from 'node:child_process';
import { elapsed, median, peakMb } from './support.mjs';

const runs = Number(process.argv[2]);

const started = performance.now();
const { events, run, status } = await import('../dist/index.js');
const importMs = performance.now() - started;

async function finish() {
  const task = await run({ agent: 'claude', prompt: 'now' });
  if (task.status !== 'completed') throw new Error(JSON.stringify(task));
}

const [node, agent, whole, statuses] = [[], [], [], []];
for (let round = 0; round < runs; round++) {
  node.push(await elapsed(() => spawnSync(process.execPath, ['-e', '0'])));
  agent.push(await elapsed(() => spawnSync('claude', { input: 'now' })));
  whole.push(await elapsed(finish));
  await new Promise((resolve) => setTimeout(resolve, 30));
  statuses.push(await elapsed(() => status('done')));
}

let count = 0;
const eventsMs = await elapsed(async () => {
  for await (const _ of events(process.argv[3])) count++;
});
const [nodeMs, addedMs, statusMs] = [median(node), median(whole) - median(agent), median(statuses)];
console.log(JSON.stringify({ importMs, nodeMs, addedMs, statusMs, eventsMs, count, peak: peakMb(process.pid) }));
