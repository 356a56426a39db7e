import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { FORMAT } from '../../src/store/format.js';
import { emptyPlace, IN_PROJECT, KEPT, linesOf, PLACE, unpack } from '../support/kept-state.mjs';

const reply = (line) => linesOf(...line.split(' '))[0];

test('there is a kept state folder of each format', () => {
  expect(readdirSync(KEPT).sort()).toEqual(Array.from({ length: FORMAT }, (_, index) => `format-${index + 1}.json`));
});

test.each(readdirSync(KEPT))('the state of %s reads as it did, and its work goes on', (name) => {
  const { files, replies } = JSON.parse(readFileSync(join(KEPT, name), 'utf8'));
  emptyPlace();
  onTestFinished(() => void execFileSync('umount', ['--lazy', PLACE]));
  unpack(files);
  for (const [line, lines] of Object.entries(replies)) expect(linesOf(...line.split(' ')), line).toMatchObject(lines);
  const item = reply('status').find(({ task_id }) => task_id.startsWith('dev-')).task_id;
  expect(reply('apply group')).toMatchObject({ applied: true });
  const work = [
    'resume broken --wait',
    'approve held --wait',
    `approve ${item} --wait`,
    'send done -- again',
    'serve --once',
  ];
  expect(work.map((line) => reply(line).status)).toEqual(work.map(() => 'completed'));
  const made = ['one', 'two', 'held', 'item', 'tasks/done/item.md'];
  expect(made.filter((path) => !existsSync(join(IN_PROJECT.cwd, path)))).toEqual([]);
});
