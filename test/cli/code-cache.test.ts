import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { StandInWorld } from '../support/world.js';

const ANSWER = [{ answer: 'Hello' }];

async function worldWithCache() {
  const world = new StandInWorld();
  await world.run('first', ANSWER, '--bg');
  await world.outcome('first');
  const names = readdirSync(join(world.home, 'bytecode'));
  return {
    world,
    file: join(
      world.home,
      'bytecode',
      names.find((name) => name.includes('-0-')),
    ),
  };
}

test('V8 accepts the bytecode of an earlier run, so it is not written again', async () => {
  const { world, file } = await worldWithCache();
  const { ino } = statSync(file);
  await world.run('second', ANSWER, '--bg');
  expect(statSync(file).ino).toBe(ino);
});

test.each([
  ['empty', () => ''],
  ['cut short', (bytes) => bytes.subarray(0, bytes.length / 2)],
  ['zeros after its index', (bytes) => bytes.fill(0, bytes.indexOf('\n') + 1)],
  ['missing a block', (bytes) => bytes.fill(0, 8192, 12_288)],
  ['other JSON', () => '{"lengths":7}\n'.repeat(2)],
])('a cache that is %s changes no reply, and is replaced', async (_, damage) => {
  const { world, file } = await worldWithCache();
  writeFileSync(file, damage(readFileSync(file)));
  const { ino } = statSync(file);
  expect(await world.json('result', 'first')).toMatchObject({ result: 'Hello' });
  expect((await world.run('second', ANSWER)).json).toMatchObject({ result: 'Hello' });
  expect(statSync(file).ino).not.toBe(ino);
});
