import { expect, test } from 'vitest';
import { expectRefusal, StandInWorld } from '../support/world.js';

function withCommand(source, args = [], more = {}) {
  const world = new StandInWorld();
  const command = [process.execPath, world.write('../agent.cjs', `const fs = require('node:fs'); ${source}`), ...args];
  world.configure({ agents: { own: { command, ...more } } });
  return world;
}

test('a plain-text CLI gets the prompt on stdin, and its output is the answer', async () => {
  const world = withCommand("console.log('\\x1b[1m401 Unauthorized\\x1b[0m\\r\\n\\n  ' + fs.readFileSync(0, 'utf8'))");
  expect(await world.json('own', 'run', '--task-id', 't', '--', '$(hi)')).toMatchObject({
    status: 'completed',
    result: '401 Unauthorized\n\n  $(hi)',
    access: 'unenforced',
  });
  expect((await world.events('t')).map(({ type }) => type)).toEqual(['text', 'finished']);
  expectRefusal(await world.cli('send', 't', '--', 'more'), 'unsupported', /no sessions/);
  for (const option of ['--read-only', '--model=x', '--max-turns=2']) {
    expectRefusal(await world.cli('own', 'run', option, '--', 'hi'), 'unsupported', /own/);
  }
});

test('placeholders and variables are filled in, and no value is stored', async () => {
  const source =
    "const [file, ...rest] = process.argv.slice(2); console.log(fs.readFileSync(file, 'utf8'), fs.readFileSync(0).length, rest[0], rest[1].length)";
  // biome-ignore lint/suspicious/noTemplateCurlyInString: config files write variables this way
  const world = withCommand(source, ['{prompt_file}', '--model={model}', '${OWN}'], { model: 'small' });
  const { json } = await world.call(['own', 'run', '--append-system-prompt', 'Be brief', '--', '{model}'], {
    env: { OWN: 'hush-hush' },
  });
  expect(json.result).toBe('Be brief\n\n{model} 0 --model=small 9');
  expect(JSON.stringify(world.stateFiles())).not.toContain('hush');
});

test.each([
  ["console.error('Error: 401 Unauthorized'); process.exit(1)", 'auth'],
  ["console.log('RateLimitError: too many requests'); process.exit(2)", 'rate_limit'],
  ["console.log('Half'); process.exit(3)", 'exit'],
  ['', 'no_result'],
])('after `%s` the cause is %s', async (source, cause) => {
  expect(await withCommand(source).json('own', 'run', '--', 'hi')).toMatchObject({ status: 'failed', cause });
});

test("a CLI with a built-in's stream is read as that, and has sessions if its config says how", async () => {
  const world = new StandInWorld();
  world.configure({
    agents: { own: { command: ['codex', '--own'], output: 'codex', resume_args: ['resume', '{session}'] } },
  });
  await world.cli('own', 'run', '--task-id', 't', '--', 'hi');
  expect(await world.json('send', 't', '--', 'more')).toMatchObject({ result: 'Hello', usage: { input_tokens: 100 } });
  expect(world.starts('hi').map(({ args }) => args)).toEqual([['--own'], ['--own', 'resume', 'hi']]);
});

test('a built-in can be started through another command', async () => {
  const world = new StandInWorld();
  world.configure({ agents: { wrapped: { extends: 'claude', command: ['claude', '--first'] } } });
  expect((await world.json('wrapped', 'run', '--read-only', '--', 'hi')).access).toBeUndefined();
  expect(world.starts('hi')[0].args.slice(0, 2)).toEqual(['--first', '-p']);
});

test('a plain-text CLI has sessions if it takes their ids from us', async () => {
  const world = withCommand('console.log(process.argv.slice(2).join())', ['{session}'], { resume_args: ['--again'] });
  const first = await world.json('own', 'run', '--', 'hi');
  expect([first.result, (await world.json('send', first.task_id, '--', 'more')).result]).toEqual([
    first.session_id,
    `${first.session_id},--again`,
  ]);
});
