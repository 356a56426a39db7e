// Large packages have folders of their own, since Claude Code installs all that the root lockfile names with the plugin.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Ends this process if the command fails. */
export function run([program, ...args], options) {
  const { status, error } = spawnSync(program, args, { stdio: 'inherit', ...options });
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
}

/** Installs a folder's packages, unless it has the pinned ones, and returns its node_modules. */
export function installPinned(name) {
  const folder = join(import.meta.dirname, `../${name}`);
  const modules = join(folder, 'node_modules');
  const manifest = (path) => JSON.parse(readFileSync(join(path, 'package.json'), 'utf8'));
  const isInstalled = ([dependency, version]) =>
    existsSync(join(modules, dependency)) && manifest(join(modules, dependency)).version === version;
  // This follows the lockfile too. `npm ci` refuses one in which optional packages could not be recorded, as CodeBuddy's.
  if (!Object.entries(manifest(folder).dependencies).every(isInstalled))
    run(['npm install --no-save'], { cwd: folder, shell: true });
  return modules;
}

const TOOLS = { biome: '@biomejs/biome/bin/biome', tsc: 'typescript/bin/tsc' };

export function runTool(name, args, options) {
  run([process.execPath, join(installPinned('tools'), TOOLS[name]), ...args], options);
}
