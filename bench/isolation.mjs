// What each isolation adds to a whole `run` of an instant agent. It starts its own Docker engine, so it needs root.
import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { IMAGE, startDocker } from '../test/support/engine.mjs';
import { bundle, median, newRoot } from './support.mjs';

const [engine, root] = [await startDocker(), newRoot()];
const [cwd, state] = ['work', 'state'].map((name) => join(root, name));
const options = { cwd, env: { PATH: '/usr/bin:/bin', HOME: root, SUBAGENT_HOME: state, ...engine.env }, input: 'hi' };
const run = (isolation) => [process.execPath, bundle, 'cat', 'run', '--isolation', isolation, '--', 'hi'];
const commands = {
  ...Object.fromEntries(['none', 'home', 'screen', 'docker'].map((isolation) => [isolation, run(isolation)])),
  'a bare `docker run`': ['docker', 'run', '--rm', '-i', '--network=host', '-v', `${cwd}:/w`, IMAGE, 'cat'],
};

try {
  for (const folder of [cwd, state]) mkdirSync(folder);
  writeFileSync(
    join(state, 'config.yaml'),
    `docker: { image: "${IMAGE}", network: host }\nagents: { cat: { command: [cat] } }`,
  );
  const times = Object.keys(commands).map(() => []);
  for (let round = 0; round < 21; round++) {
    for (const [index, [program, ...args]] of Object.values(commands).entries()) {
      const start = performance.now();
      execFileSync(program, args, options);
      times[index].push(performance.now() - start);
      await new Promise((resolve) => setTimeout(resolve, 150));
    }
  }
  for (const [index, name] of Object.keys(commands).entries())
    console.log(`${name}: ${median(times[index]).toFixed(0)} ms`);
} finally {
  await engine.stop();
  rmSync(root, { recursive: true, force: true });
}
