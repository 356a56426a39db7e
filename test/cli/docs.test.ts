import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { StandInWorld } from '../support/world.js';

test.each(['README.md', 'skills/subagent-cli/SKILL.md'])('the commands in %s work, in order', async (page) => {
  const world = new StandInWorld();
  const text = readFileSync(new URL(`../../${page}`, import.meta.url), 'utf8');
  const commands = [...text.matchAll(/^(?:node dist\/subagent-cli\.cjs|subagent-cli) (.+)$/gm)].map(([, line]) => line);
  expect(commands.length).toBeGreaterThan(2);
  for (const line of commands) {
    const args = [...line.matchAll(/"([^"]*)"|\S+/g)].map(([word, quoted]) => quoted ?? word);
    expect(await world.start(args).done, line).toMatchObject({ code: 0, stderr: '' });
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
