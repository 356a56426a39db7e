// A real container engine of the tests' own, and an image made of this machine's programs, as there is no registry.
import { execFileSync, execSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export const IMAGE = 'localhost/subagent-test:1';
const PROGRAMS = 'sh bash env git cat ls id sleep touch rm mv ln mkdir head tail ps'.split(' ');

/** Returns the archive's path. */
function packRoot(folder) {
  const root = join(folder, 'root');
  const add = (source, target = source) => cpSync(realpathSync(source), join(root, target));
  for (const name of ['usr/bin', 'tmp', 'etc']) mkdirSync(join(root, name), { recursive: true });
  symlinkSync('usr/bin', join(root, 'bin'));
  const programs = [...PROGRAMS.map((name) => execSync(`which ${name}`).toString().trim()), process.execPath];
  for (const program of programs) add(program, join('usr/bin', program.split('/').at(-1)));
  const libraries = new Set(
    execFileSync('ldd', programs)
      .toString()
      .match(/\/\S+\.so\S*(?= \()/g),
  );
  const libc = dirname([...libraries].find((path) => path.includes('/libc.so')));
  for (const path of [
    ...libraries,
    ...['librt.so.1', 'libpthread.so.0', 'libdl.so.2', 'libutil.so.1'].map((name) => join(libc, name)),
  ])
    add(path);
  add('/etc/ssl/certs/ca-certificates.crt');
  execSync('chmod 1777 root/tmp && tar -C root -cf root.tar .', { cwd: folder });
  return join(folder, 'root.tar');
}

/** `path` is the PATH in the image. */
export async function startDocker(path = '/usr/bin') {
  const folder = mkdtempSync('/var/tmp/subagent-docker-');
  writeFileSync(join(folder, 'daemon.json'), '{}');
  const env = { DOCKER_HOST: `unix://${folder}/docker.sock` };
  const flags = `--config-file daemon.json --data-root ${folder}/data --exec-root ${folder}/exec --pidfile ${folder}/pid --bridge none --iptables=false --ip6tables=false --ip-forward=false --ip-masq=false`;
  const daemon = spawn('dockerd', ['-H', env.DOCKER_HOST, ...flags.split(' ')], {
    cwd: folder,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let log = '';
  daemon.stderr.on('data', (text) => {
    log += text;
  });
  const archive = packRoot(folder);
  while (!log.includes('API listen on')) {
    if (daemon.exitCode !== null) throw new Error(log);
    await sleep(50);
  }
  const docker = (...args) =>
    execFileSync('docker', args, { env: { ...process.env, ...env }, encoding: 'utf8' }).trim();
  docker('import', '--change', `ENV PATH=${path}`, archive, IMAGE);
  async function stop() {
    daemon.kill();
    await once(daemon, 'exit');
    execSync(`umount --lazy ${folder}/exec/netns/* ${folder}/data 2>/dev/null || true`);
    rmSync(folder, { recursive: true, force: true });
  }
  return { env, folder, archive, docker, stop };
}
