// Every command that a page shows is run as it stands, by a real shell.
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { blocksIn, PAGES, ROOT, readPage, shellLinesIn } from '../support/pages.js';
import { BUNDLE, StandInWorld, verdict, writes } from '../support/world.js';

/** test/agents/hosts.test.ts takes these from the pages, and the other is the line by which CI came here. */
const isRunElsewhere = (line) =>
  /^(claude|codex) plugin /.test(line) || readPage('.ci/run').includes(`\n${line} || exit\n`);
const isRecipe = (line) => line.startsWith('GIT_ALTERNATE');

/** In running text, those count that have no place holder but TASK. */
const inlineIn = (page) =>
  [...readPage(page).matchAll(/`(subagent-cli [^`]+)`/g)]
    .map(([, line]) => line)
    .filter((line) => !/\b(NAME|COMMAND|ID)\b|run$/.test(line));

const commandsIn = (page) =>
  [...inlineIn(page), ...shellLinesIn(page)].filter((line) => !isRunElsewhere(line) && !isRecipe(line));

function project() {
  const world = new StandInWorld().repository({ 'src/a.js': '', '.gitignore': 'dist\nexamples\nnode_modules\n' });
  world.write('uncommitted', 'a change');
  world.script('Review', verdict('approve'));
  writeFileSync(world.path('bin', 'npm'), 'exit 0\n', { mode: 0o755 });
  symlinkSync(BUNDLE, world.path('bin', 'subagent-cli'));
  symlinkSync(process.execPath, world.path('bin', 'node'));
  symlinkSync(dirname(BUNDLE), join(world.cwd, 'dist'));
  cpSync(join(ROOT, 'examples'), join(world.cwd, 'examples'), { recursive: true });
  return world;
}

test.each(PAGES.filter((page) => commandsIn(page).length > 0))('the commands in %s work, in order', async (page) => {
  const world = project();
  const plan = blocksIn(page, 'yaml').find((block) => block.startsWith('# plan.yaml'));
  if (plan) world.write('plan.yaml', plan);
  const script = commandsIn(page).map(
    (line) => `${line.replaceAll('/tmp/', '"$HOME"/')} || { echo "exit $?" >&2; exit 1; }`,
  );
  const { code, stdout, stderr } = await world.spawn(['sh', '-c', script.join('\n').replace('git init', '$& -q')]).done;
  expect({ code, stderr }, stdout.slice(-2000)).toEqual({ code: 0, stderr: '' });
});

test.each(PAGES.filter((page) => blocksIn(page, 'js').length > 0))('the programs in %s work', async (page) => {
  for (const program of blocksIn(page, 'js')) {
    const world = project();
    symlinkSync(ROOT, join(world.folder('node_modules'), 'subagent-cli'));
    const outcome = await world.spawn([process.execPath, world.write('../program.mjs', program)]).done;
    expect(outcome).toEqual({ code: 0, stderr: '', stdout: expect.stringMatching(/Hello|completed: 2 } true/) });
  }
});

test('the recipe for an overwritten file works', async () => {
  const world = new StandInWorld().repository();
  world.write('path/to/file', 'mine');
  world.env.SUBAGENT_HOME = join(world.env.HOME, '.subagent-cli');
  const { task_id } = await world.json('run', '--', world.script('t', writes({ 'path/to/file': 'theirs' })));
  const snapshot = join(world.env.SUBAGENT_HOME, 'tasks', task_id, 'attempt-1/snapshot/snapshot.json');
  const recipes = PAGES.flatMap(shellLinesIn).filter(isRecipe);
  expect(recipes).toHaveLength(1);
  const line = recipes[0]
    .replace('KEY', task_id)
    .replace('TREE', JSON.parse(readFileSync(snapshot, 'utf8')).checkouts[0].tree);
  expect(await world.output(['sh', '-c', line])).toBe('mine');
});
