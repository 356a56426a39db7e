import { execFile } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { say } from '../support/model-server.mjs';
import { drivers, RealWorld } from '../support/real-world.js';

const root = fileURLToPath(new URL('../..', import.meta.url));

test('the real claude installs the plugin, and /subagent-cli leads to a real codex worker', async () => {
  const world = new RealWorld('claude', 'codex');
  const plugin = world.folder('plugin');
  for (const part of ['.claude-plugin', 'skills', 'dist'])
    cpSync(join(root, part), join(plugin, part), { recursive: true });
  const command = `node "${plugin}/dist/subagent-cli.cjs"`;
  const model = await world.model([
    drivers.claude.shell(`${command} codex run -- hi`),
    say('From the worker.'),
    say('Done.'),
  ]);
  const claude = async (...args) => {
    const running = promisify(execFile)('claude', args, { cwd: world.cwd, env: world.env });
    running.child.stdin.end();
    return (await running).stdout;
  };
  await claude('plugin', 'validate', plugin);
  await claude('plugin', 'marketplace', 'add', plugin);
  await claude('plugin', 'install', 'subagent-cli@subagent-cli');
  expect(await claude('-p', '/subagent-cli ask Codex', '--allowedTools', 'Bash')).toBe('Done.\n');
  expect(JSON.stringify(model.requests[0].messages)).toContain(JSON.stringify(command).slice(1, -1));
  expect(JSON.stringify(model.requests[2].messages)).toContain(
    '\\"status\\":\\"completed\\",\\"exit_code\\":0,\\"result\\":\\"From the worker.',
  );
});

test('the plugin has the version of the package', () => {
  const [plugin, own] = ['.claude-plugin/plugin.json', 'package.json'].map((file) =>
    JSON.parse(readFileSync(join(root, file), 'utf8')),
  );
  expect(plugin.version).toBe(own.version);
});
