import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expectRefusal, StandInWorld } from '../support/world.js';

const ANSWER = [{ answer: 'Hello' }];

async function worldWithCache() {
  const world = new StandInWorld();
  await world.run('first', ANSWER, '--bg');
  await world.outcome('first');
  const folder = join(world.home, 'bytecode');
  const files = () => readdirSync(folder).map((name) => join(folder, name));
  return { world, files, file: files().toSorted((a, b) => statSync(b).size - statSync(a).size)[0] };
}

test('V8 accepts the bytecode of an earlier run, so it is not written again', async () => {
  const { world, files } = await worldWithCache();
  const inodes = files().map((file) => statSync(file).ino);
  await world.run('second', ANSWER, '--bg');
  expect(files().map((file) => statSync(file).ino)).toEqual(expect.arrayContaining(inodes));
});

test.each([
  ['empty', () => ''],
  ['cut short', (bytes) => bytes.subarray(0, bytes.length / 2)],
  ['all zeros', (bytes) => bytes.fill(0)],
  ['missing a block', (bytes) => bytes.fill(0, bytes.length >> 3, bytes.length >> 2)],
  ['other text', () => 'words\n'.repeat(200)],
])('a cache that is %s changes no reply, and is replaced', async (_, damage) => {
  const { world, files, file } = await worldWithCache();
  for (const each of files()) writeFileSync(each, damage(readFileSync(each)));
  const { ino } = statSync(file);
  expect(await world.json('result', 'first')).toMatchObject({ result: 'Hello' });
  expect((await world.run('second', ANSWER)).json).toMatchObject({ result: 'Hello' });
  expect(statSync(file).ino).not.toBe(ino);
});

test('an older Node is refused before anything starts', async () => {
  const world = new StandInWorld();
  const older = world.write('older.cjs', "Object.defineProperty(process.versions, 'node', { value: '24.1.0' });");
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(older)}` };
  expectRefusal(await world.call(['run', '--', 'hi'], { env }), 'unsupported', /26 or later.*24\.1/);
  expect(world.stateFiles()).toEqual({});
});
