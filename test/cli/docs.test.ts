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
