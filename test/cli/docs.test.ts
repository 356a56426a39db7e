import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { StandInWorld, verdict, wordsOf } from '../support/world.js';

test.each(['README.md', 'skills/subagent-cli/SKILL.md'])('the commands in %s work, in order', async (page) => {
  const world = new StandInWorld().repository({ 'src/a.js': '' });
  world.write('uncommitted', 'a change');
  world.script('Review', verdict('approve'));
  writeFileSync(world.path('bin', process.platform === 'win32' ? 'npm.cmd' : 'npm'), 'exit 0\n', { mode: 0o755 });
  const text = readFileSync(new URL(`../../${page}`, import.meta.url), 'utf8');
  const commands = [...text.matchAll(/^(?:node dist\/subagent-cli\.cjs|subagent-cli) (.+)$/gm)].map(([, line]) => line);
  expect(commands.length).toBeGreaterThan(2);
  for (const line of commands) {
    expect(await world.start(wordsOf(line)).done, line).toMatchObject({ code: 0, stderr: '' });
  }
});

test.each(['docs/config.md', 'skills/subagent-cli/references/cli-patterns.md'])(
  'the configs in %s are valid',
  async (page) => {
    const world = new StandInWorld();
    const text = readFileSync(new URL(`../../${page}`, import.meta.url), 'utf8');
    const configs = [...text.matchAll(/```yaml\n(.*?)```/gs)].map(([, config]) => config);
    expect(configs.length).toBeGreaterThan(1);
    for (const config of configs) {
      world.configure(config);
      const name = /^agents:\n {2}([\w-]+)/m.exec(config)[1];
      const { json } = await world.call([name, 'run', '--dry-run', '--', 'hi'], { env: { DEEPSEEK_API_KEY: 'dummy' } });
      expect(json).toMatchObject({ agent: name, command: expect.any(Array) });
    }
  },
);

test('the plan and the config in docs/parallel.md work', async () => {
  const world = new StandInWorld().repository();
  const text = readFileSync(new URL('../../docs/parallel.md', import.meta.url), 'utf8');
  const [plan, config] = [...text.matchAll(/```yaml\n(.*?)```/gs)].map(([, yaml]) => yaml);
  world.configure(config);
  const { json } = await world.call(['run', '--plan', '-', '--dry-run'], { input: plan });
  expect(json.tasks.map(({ task_id, setup }) => `${task_id}: ${setup}`)).toEqual([
    'api: npm ci',
    'ui: npm ci',
    'qa: npm ci',
  ]);
});
