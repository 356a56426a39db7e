import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished } from 'vitest';
import { eventually } from './world.js';

export const PASSWORD = 'open-sesame-123';

/** A redis-server that keeps nothing over a restart, and the variable by which the world finds it. */
export async function redisFor(world, ...settings) {
  const probe = createServer().listen(0);
  await once(probe, 'listening');
  const port = String(probe.address().port);
  await once(probe.close(), 'close');
  const servers = [];
  const redis = {
    port,
    urlAt: (host) => `redis://:${PASSWORD}@${host}:${port}`,
    cli: (...args) =>
      execFileSync('redis-cli', ['-p', port, ...args], {
        env: { ...world.env, REDISCLI_AUTH: PASSWORD },
        encoding: 'utf8',
        stdio: 'pipe',
      }),
    async start() {
      servers.unshift(
        spawn('redis-server', [
          '--port',
          port,
          '--requirepass',
          PASSWORD,
          '--save',
          '',
          '--dir',
          world.root,
          ...settings,
        ]),
      );
      await eventually(() => expect(redis.cli('ping')).toBe('PONG\n'));
    },
    signal: (name) => servers[0].kill(name),
    stop: () => servers[0].kill('SIGKILL') && once(servers[0], 'exit'),
    /** All commands from now on, as text. */
    async monitor() {
      const { output } = world.spawn(['redis-cli', '-p', port, 'monitor'], { env: { REDISCLI_AUTH: PASSWORD } });
      await eventually(() => expect(output.stdout).toMatch('OK'));
      return () => output.stdout;
    },
  };
  await redis.start();
  onTestFinished(() => void servers[0].kill('SIGKILL'));
  world.env.SUBAGENT_REDIS_URL = redis.urlAt('127.0.0.1');
  return redis;
}

/** A worker of the queue `q`, with a state folder and a home of its own. */
export async function workerIn(world, name, { flags = [], config, env, via } = {}) {
  const home = world.folder(name, 'state');
  if (config) world.write(`../${name}/state/config.yaml`, config);
  const own = { SUBAGENT_HOME: home, HOME: world.folder(name, 'home'), ON_WORKER: name, ...env };
  const { child, output, done } = world.start(['worker', '--queue', 'q', '--lost-after', '6', ...flags], {
    env: own,
    cwd: world.path(name),
    via,
  });
  const stop = (signal = 'SIGKILL') => {
    child.kill(signal);
    return done;
  };
  onTestFinished(() => stop());
  await eventually(() => expect(output.stdout, output.stderr).toMatch(/\n$/));
  expect(output.stdout).toMatch('"queue":"q"');
  return { ...JSON.parse(output.stdout), home, stop, done };
}

/** A network namespace whose only way out is a cable to ours. We are at `address` there. */
export function machine(number) {
  const [name, near] = [`subagent-${process.pid}-${number}`, `v${process.pid}-${number}`];
  const ip = (line) => execFileSync('ip', line.split(' '));
  const network = `10.${(process.pid % 250) + 1}.${number}`;
  ip(`netns add ${name}`);
  onTestFinished(() => void ip(`netns delete ${name}`));
  ip(`link add ${near} type veth peer name far netns ${name}`);
  ip(`address add ${network}.1/24 dev ${near}`);
  for (const line of [`address add ${network}.2/24 dev far`, 'link set far up', 'link set lo up'])
    ip(`-n ${name} ${line}`);
  const cable = (state) => ip(`link set ${near} ${state}`);
  cable('up');
  return { address: `${network}.1`, via: ['ip', 'netns', 'exec', name], cable };
}
