import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { IMAGE, startDocker } from '../support/engine.mjs';
import { say } from '../support/model-server.mjs';
import { ROOT, readPage } from '../support/pages.js';
import { kill } from '../support/processes.js';
import { drivers, RealWorld } from '../support/real-world.js';
import { eventually, expectRefusal, World } from '../support/world.js';

/** The CLIs come in as a folder, which keeps the image small. */
const CLIS = join(ROOT, 'test/agents/clis/node_modules');
const engine = await startDocker(`${CLIS}/.bin:/usr/bin`);
afterAll(engine.stop);

const CONFIG = `docker: { image: "${IMAGE}", network: host, memory: 1g }\nagents: { shell: { command: [sh] } }`;
const DOCKER = ['--isolation', 'docker'];
const containers = () => engine.docker('ps', '--all', '--format={{.Names}}');

function inDocker(world = new RealWorld()) {
  Object.assign(world.env, engine.env);
  world.configure(CONFIG);
  /** The agent is a shell, and the prompt its script, up to our own notes. */
  const shell = (script, ...options) => world.json('shell', 'run', ...DOCKER, ...options, '--', `${script}; exit`);
  return { world, shell };
}

test.each(Object.keys(drivers))('%s gives the same reply in a container as without', async (agent) => {
  const { world } = inDocker(new RealWorld(agent));
  const write = (name) => drivers[agent].write(join(world.cwd, name), 'new');
  await world.model([write('a.txt'), say('Done.'), say('Again.')]);
  const task = await world.json(agent, 'run', ...DOCKER, '--add-dir', CLIS, '--', 'Write it');
  expect(task).toMatchObject({
    status: 'completed',
    exit_code: 0,
    result: 'Done.',
    changed_files: ['a.txt'],
    session_id: expect.any(String),
    usage: { output_tokens: 20 },
  });
  if (['claude', 'codex'].includes(agent))
    expect(await world.json('send', task.task_id, '--', 'More')).toMatchObject({
      result: 'Again.',
      session_id: task.session_id,
    });
  expect(containers()).toBe('');
});

test('under read, a command of Codex runs and can change nothing', async () => {
  const { world } = inDocker(new RealWorld('codex'));
  const { requests } = await world.model([drivers.codex.shell('cat README.md; touch a.txt'), say('Done.')]);
  expect((await world.json('codex', 'run', ...DOCKER, '--read-only', '--add-dir', CLIS, '--', 'Look')).result).toBe(
    'Done.',
  );
  expect(requests[1].messages.at(-1).content).toMatch(/A project.*Read-only file system/s);
});

test('it sees its workspace and the variables that it was given, by name, and nothing else', async () => {
  const { world, shell } = inDocker();
  Object.assign(world.env, { OTHER: 'not-for-it', GH_TOKEN: 'ghp_0123456789' });
  world.write('../home/private', '');
  const script = `env >seen; ls "${world.env.HOME}" "${world.home}/config.yaml" 2>&1; touch .git/hooks/x 2>&1; git log --format=%s; cat /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes 2>/dev/null; true`;
  const { result } = await shell(script, '--env', 'GIVEN=a secret value');
  expect(result.split('\n')).toEqual([
    ...Array(2).fill(expect.stringMatching(/No such file/)),
    expect.stringMatching(/Read-only/),
    'start',
    String(2 ** 30),
  ]);
  expect(
    [/GIVEN=a secret value/, /OTHER|GH_TOKEN|DOCKER_HOST/].map((pattern) => pattern.test(world.read('seen'))),
  ).toEqual([true, false]);
  const { command } = await shell('hi', '--env', 'DOCKER_PASSWORD=plain', '--dry-run');
  expect(command.join(' ')).toMatch(/^docker run .* --env DOCKER_PASSWORD .*--entrypoint=sh /);
});

test("git works in a worktree, commits included, and the user's repository is out of reach", async () => {
  const { world, shell } = inDocker();
  world.write('../home/.gitconfig', '[user]\nname = "A \\"B\\" C"\nemail = a@example.com\n');
  const script = `set -e; echo new >b; git add b; git commit -qm mine; git log --format='%an: %s'; git config core.x y 2>/dev/null || echo refused; rm -rf "$(git rev-parse --git-path objects)"/*`;
  const verify = `test -f b && test ! -e "${world.cwd}/README.md"`;
  const task = await shell(script, '--apply', '--verify', verify, '--setup', `test ! -e "${world.env.HOME}"`);
  expect(task).toMatchObject({ result: 'A "B" C: mine\ntest: start\nrefused', applied: true, changed_files: ['b'] });
  expect([world.git('fsck', '--no-dangling'), world.read('b'), containers()]).toEqual(['', 'new\n', '']);
});

test('no link or .git file of its own making brings another folder into its next container', async () => {
  const { world, shell } = inDocker();
  const other = world.folder('other');
  world.git('init', '-q', other);
  const isHidden = `! ls "${other}/.git/HEAD" && ! ls .git/HEAD`;
  for (const [name, trick] of Object.entries({
    file: `echo "gitdir: ${other}/.git" >.git`,
    link: `ln -s "${other}/.git" .git`,
  })) {
    const options = ['--cwd', world.folder(name), '--retries', '0', '--verify', isHidden];
    expect((await shell(`${trick} && echo ok`, ...options)).status).toBe('completed');
  }
});

test('cancel and a timeout remove the container, also after the supervisor was killed, and an answer is kept', async () => {
  const { world, shell } = inDocker();
  const begin = async (name, script) => {
    const { pid } = await shell(
      `touch ${name}; ${script}`,
      '--bg',
      '--task-id',
      name,
      '--container-name',
      `box-${name}`,
    );
    await eventually(() => expect(existsSync(join(world.cwd, name))).toBe(true));
    return pid;
  };
  await kill(
    await begin('deaf', "trap '' TERM; while :; do sleep 1; done"),
    await begin('slow', 'until [ -e go ]; do sleep 0.1; done; echo Late'),
  );
  expect(containers().split('\n').sort()).toEqual(['box-deaf', 'box-slow']);
  // A name that is taken fails the newcomer, and its clearing up spares the other.
  expect(await shell('echo hi', '--container-name', 'box-slow')).toMatchObject({
    status: 'failed',
    detail: expect.stringMatching(/already in use/),
  });
  world.write('go', '');
  expect(await world.outcome('slow')).toMatchObject({ status: 'completed', result: 'Late' });
  const [cancelled, timed] = await Promise.all([world.json('cancel', 'deaf'), shell('sleep 300', '--timeout', '5')]);
  expect([cancelled.status, timed.cause, containers()]).toEqual(['cancelled', 'total', '']);
});

test('a file that is added by force lands, also from a clone that borrows its objects', async () => {
  const { world } = inDocker();
  world.repository({ '.gitignore': 'dist' }).git('clone', '-q', '--shared', '.', world.path('shared'));
  const script = 'set -e; git log; mkdir dist; echo x >dist/a; git add -f dist/a; exit';
  const { json } = await world.call(['shell', 'run', ...DOCKER, '--apply', '--', script], {
    cwd: world.path('shared'),
  });
  expect(json).toMatchObject({ applied: true, changed_files: ['dist/a'] });
});

test("a home that is a repository stays hidden, and a submodule's .git is read-only", async () => {
  const { world, shell } = inDocker();
  world.git('init', '-q', world.env.HOME);
  const key = world.write('../home/.ssh/id', 'secret');
  expect((await shell(`cat "${key}" 2>&1 || true`, '--cwd', world.folder('home/notes'))).result).toMatch(
    /No such file/,
  );
  world.git('submodule', '-q', 'add', world.cwd, 'sub');
  expect((await shell('touch sub/new && git -C sub status --short; rm sub/.git 2>&1 || true')).result).toMatch(
    /new\n.*busy/,
  );
});

test('a container that could not be removed is told of, and goes with the next cancel, as does its volume', async () => {
  const { world, shell } = inDocker();
  engine.docker('import', '--change=ENV PATH=/usr/bin', '--change=VOLUME /v', engine.archive, 'volume:1');
  const script = "trap '' TERM; touch up; while :; do sleep 1; done";
  const { pid } = await shell(script, '--bg', '--task-id', 't', '--image', 'volume:1');
  await eventually(() => expect(world.read('up')).toBe(''));
  await kill(pid);
  const { json } = await world.call(['cancel', 't'], { env: { DOCKER_HOST: `unix://${world.path('none')}` } });
  expect([json.warnings, containers()]).toEqual([
    [expect.stringMatching(/may still run/)],
    expect.stringMatching(/^subagent-/),
  ]);
  await world.cli('cancel', 't');
  expect([containers(), engine.docker('volume', 'ls', '--quiet')]).toEqual(['', '']);
});

test('it runs as the caller', async () => {
  const { world } = inDocker(new World('/var/tmp'));
  for (const path of [engine.folder, join(engine.folder, 'docker.sock')]) chmodSync(path, 0o777);
  const bundle = world.write('../own.cjs', readPage('dist/subagent-cli.cjs'));
  execFileSync('chown', ['-R', '4321:4321', world.root]);
  const via = ['setpriv', '--reuid=4321', '--regid=4321', '--clear-groups'];
  const { json } = await world.call(['shell', 'run', ...DOCKER, '--', 'touch a ~/b && id -u'], { via, bundle });
  expect([json.result, statSync(join(world.cwd, 'a')).uid]).toEqual(['4321', 4321]);
});

test('Podman serves as well, also under the name docker', async () => {
  const { world, shell } = inDocker();
  const flags = `--root ${engine.folder}/podman --runroot ${engine.folder}/run --tmpdir ${engine.folder}/tmp --runtime runc --cgroup-manager cgroupfs --events-backend none`;
  writeFileSync(world.path('bin/podman'), `#!/bin/sh\nPATH=$PATH:/usr/sbin exec /usr/bin/podman ${flags} "$@"\n`, {
    mode: 0o755,
  });
  world.env.CONTAINERS_CONF = world.write(
    '../containers.conf',
    '[containers]\ndefault_ulimits = ["nofile=1024:1024", "nproc=4096:4096"]\n',
  );
  world.env.PATH = `${world.path('bin')}:${world.env.PATH}`;
  world.configure(CONFIG.replace('{', '{ engine: podman,'));
  onTestFinished(() => world.spawn(['umount', '--lazy', `${engine.folder}/podman/overlay`]).done);
  expect((await shell('echo hi')).detail).toMatch(/no image/);
  await world.output(['podman', 'import', engine.archive, IMAGE]);
  expect(await shell('echo new >b; git status --short', '--worktree')).toMatchObject({
    result: '?? b',
    changed_files: ['b'],
  });
  symlinkSync('podman', world.path('bin/docker'));
  world.configure(CONFIG);
  const stopped = shell('touch up; sleep 300', '--task-id', 't');
  await eventually(() => expect(world.read('up')).toBe(''));
  const format = '--format={{.HostConfig.Init}} {{.Config.StopTimeout}}';
  expect((await world.output(['podman', 'inspect', '--latest', format])).trim()).toBe('false 0');
  await world.cli('cancel', 't');
  expect((await stopped).status).toBe('cancelled');
  expect(await world.output(['podman', 'ps', '--all', '--quiet'])).toBe('');
});

test('with no engine, no image or no such program in it, the reply has the fix', async () => {
  const { world } = inDocker();
  const run = (env, ...options) => world.call(['shell', 'run', ...DOCKER, ...options, '--', 'hi'], { env });
  expectRefusal(await run({ PATH: world.path('bin') }), 'unsupported', /needs docker or podman/);
  expectRefusal(await run({ DOCKER_HOST: `unix://${world.path('none')}` }), 'unsupported', /does not answer/);
  const missing = await run({}, '--image', 'subagent-cli-agents');
  expectRefusal(missing, 'unsupported', /no image subagent-cli-agents/);
  expect(existsSync(join(missing.json.action.split(' ').at(-1), 'Dockerfile'))).toBe(true);
  expectRefusal(await run({}, '--image=--privileged'), 'invalid_usage', /--image/);
  expect(await world.json('status')).toEqual([]);
  expect(await world.json('claude', 'run', ...DOCKER, '--', 'hi')).toMatchObject({
    status: 'failed',
    detail: expect.stringMatching(/claude.*No such file/),
  });
  expect(containers()).toBe('');
});

test('the Dockerfile has the tested version of each CLI', () => {
  const pinned = Object.entries(JSON.parse(readPage('test/agents/clis/package.json')).dependencies).map((pin) =>
    pin.join('@'),
  );
  const named = /AGENTS="(.*)"/.exec(readPage('docker/Dockerfile'))[1].split(' ');
  expect([named.length, named.filter((pin) => !pinned.includes(pin))]).toEqual([Object.keys(drivers).length, []]);
});
