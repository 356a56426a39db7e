// Runs a Node script where the real agent CLIs are safe to start: with an empty environment and, on Linux, with no
// network but loopback and with mounts of its own. So it first installs what the script may need.
import { dirname } from 'node:path';
import { installPinned, run } from './pinned.mjs';

if (process.platform !== 'linux') throw new Error('The real CLIs run only on Linux, where they can be sealed');

for (const folder of ['test/agents/clis', 'tools']) installPinned(folder);

const isRoot = process.getuid() === 0;
const unshare = ['unshare', '--net', '--mount', ...(isRoot ? [] : ['--map-root-user'])];
// The queue's tests keep their networks in /run.
const prepare = `ip link set lo up && ${isRoot ? '' : 'mount -t tmpfs run /run && '}exec "$@"`;
const PATH = [dirname(process.execPath), '/usr/sbin', '/usr/bin', '/sbin', '/bin'].join(':');
run([...unshare, 'sh', '-c', prepare, 'sh', process.execPath, ...process.argv.slice(2)], {
  env: { PATH, LANG: 'C.UTF-8', SUBAGENT_SEALED: '1', CI: process.env.CI, NO_COLOR: process.env.NO_COLOR },
});
