// Runs a Node script where the real agent CLIs are safe to start: with an empty environment and, on Linux, with no
// network but loopback and with mounts of its own. It first installs the CLIs, if they are not the pinned ones.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const clis = fileURLToPath(new URL('../test/agents/clis', import.meta.url));
const manifest = (...folder) => JSON.parse(readFileSync(join(clis, ...folder, 'package.json'), 'utf8'));

function run([program, ...args], options) {
  const { status, error } = spawnSync(program, args, { stdio: 'inherit', ...options });
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
}

if (process.platform !== 'linux') throw new Error('The real CLIs run only on Linux, where they can be sealed');

const isInstalled = ([name, version]) =>
  existsSync(join(clis, 'node_modules', name)) && manifest('node_modules', name).version === version;
// This follows the lockfile too. `npm ci` refuses it, since CodeBuddy has optional packages that it could not record.
if (!Object.entries(manifest().dependencies).every(isInstalled)) run(['npm', 'install', '--no-save'], { cwd: clis });

const unshare = ['unshare', '--net', '--mount', ...(process.getuid() === 0 ? [] : ['--map-root-user'])];
const PATH = [dirname(process.execPath), '/usr/sbin', '/usr/bin', '/sbin', '/bin'].join(':');
run([...unshare, 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh', process.execPath, ...process.argv.slice(2)], {
  env: { PATH, LANG: 'C.UTF-8', SUBAGENT_SEALED: '1', CI: process.env.CI, NO_COLOR: process.env.NO_COLOR },
});
