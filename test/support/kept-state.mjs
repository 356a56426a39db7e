// A state folder and its project as one file. Tasks know their folders by path, so both are always at the same place,
// on a disk that exists only inside the seal.
import { execFileSync, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';

const BUNDLE = join(import.meta.dirname, '../../dist/subagent-cli.cjs');
export const KEPT = join(import.meta.dirname, '../kept-state');
export const PLACE = '/tmp/subagent-cli-kept';
export const IN_PROJECT = {
  cwd: join(PLACE, 'project'),
  env: {
    PATH: `${PLACE}/bin:/usr/bin:/bin`,
    HOME: PLACE,
    SUBAGENT_HOME: join(PLACE, 'state'),
    EMAIL: 'test@example.com',
  },
  encoding: 'utf8',
};

export function emptyPlace() {
  if (!process.env.SUBAGENT_SEALED) throw new Error('Run it through scripts/sealed.mjs');
  fs.mkdirSync(PLACE, { recursive: true });
  execFileSync('mount', ['-t', 'tmpfs', 'kept', PLACE]);
}

/** Its lines of JSON. */
export function linesOf(...args) {
  const { stdout } = spawnSync(process.execPath, [BUNDLE, ...args], IN_PROJECT);
  return stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

export function pack() {
  const names = fs.readdirSync(PLACE, { recursive: true }).filter((name) => !name.startsWith('state/bytecode'));
  return names.sort().map((name) => {
    const [path, stats] = [join(PLACE, name), fs.lstatSync(join(PLACE, name))];
    if (stats.isDirectory()) return { name };
    if (stats.isSymbolicLink()) return { name, link: fs.readlinkSync(path) };
    const bytes = fs.readFileSync(path);
    const isText = Buffer.from(String(bytes)).equals(bytes) && !bytes.includes(0);
    return { name, mode: stats.mode, ...(isText ? { text: String(bytes) } : { base64: bytes.toString('base64') }) };
  });
}

/** As on the same machine, after a restart. */
export function unpack(files) {
  for (const { name, link, mode, text, base64 } of files) {
    const path = join(PLACE, name);
    fs.mkdirSync(link || mode ? dirname(path) : path, { recursive: true });
    if (link) fs.symlinkSync(link, path);
    else if (mode)
      fs.writeFileSync(path, text?.replaceAll('{host}', hostname()) ?? Buffer.from(base64, 'base64'), { mode });
  }
}
