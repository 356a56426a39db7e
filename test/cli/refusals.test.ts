import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { expectRefusal, StandInWorld } from '../support/world.js';

test.each([
  ['', 'invalid_usage', /No command/],
  ['frobnicate', 'invalid_usage', /no command in "frobnicate"/],
  ['claude frobnicate', 'invalid_usage', /frobnicate/],
  ['--nope', 'invalid_usage', /--nope/],
  ['run --nope -- hi', 'invalid_usage', /unknown option '--nope'/],
  ['run', 'invalid_usage', /no prompt/],
  ['run --bg --', 'invalid_usage', /no prompt/],
  ['run --prompt-file nope.txt', 'invalid_usage', /nope\.txt cannot be read/],
  ['run --prompt-file . ', 'invalid_usage', /cannot be read/],
  ['run --prompt-file - -- hi', 'invalid_usage', /both/],
  ['run --task-id ../x -- hi', 'invalid_usage', /"\.\.\/x" is not a valid task id/],
  [`run --task-id ${'a'.repeat(65)} -- hi`, 'invalid_usage', /not a valid task id/],
  ['run --task-id -- hi', 'invalid_usage', /--task-id takes a value/],
  ['run --model --bg -- hi', 'invalid_usage', /--model takes a value/],
  ['run --cwd nowhere -- hi', 'invalid_usage', /nowhere does not exist/],
  ['run --add-dir nowhere -- hi', 'invalid_usage', /nowhere does not exist/],
  ['run --timeout soon -- hi', 'invalid_usage', /--timeout takes a duration/],
  ['run --max-turns 0 -- hi', 'invalid_usage', /--max-turns takes a whole number/],
  ['run --access some -- hi', 'invalid_usage', /one of read, edit, full/],
  ['run --env =x -- hi', 'invalid_usage', /variable's name/],
  ['run --env NOT_SET -- hi', 'invalid_usage', /NOT_SET/],
  ['claude run --agent codex -- hi', 'invalid_usage', /twice/],
  ['run --read-only --access full -- hi', 'invalid_usage', /contradicts/],
  ['claude run --access read --permission-mode acceptEdits -- hi', 'invalid_usage', /contradicts/],
  ['claude run --plan-only --skip-permissions -- hi', 'invalid_usage', /contradicts/],
  ['claude run --permission-mode nope -- hi', 'invalid_usage', /not a mode/],
  ['codex run --access edit --sandbox read-only -- hi', 'invalid_usage', /contradicts/],
  ['codex run --bypass --sandbox read-only -- hi', 'invalid_usage', /contradicts/],
  ['claude run --access read --allowed-tools Read,Bash(ls) -- hi', 'invalid_usage', /Bash\(ls\) could change files/],
  ['claude run --access read --arg=--dangerously-skip-permissions -- hi', 'invalid_usage', /could widen/],
  ['codex run --arg=-c --arg=sandbox_mode=danger-full-access -- hi', 'invalid_usage', /could widen/],
  ['claude run --sandbox read-only -- hi', 'unsupported', /claude cannot honour --sandbox/],
  ['codex run --permission-mode plan -- hi', 'unsupported', /codex cannot honour --permission-mode/],
  ['codex run --allowed-tools Read -- hi', 'unsupported', /--allowed-tools/],
  ['nobody run -- hi', 'agent_not_found', /nobody/],
  ['agents nobody', 'agent_not_found', /nobody/],
  ['run --persona nobody -- hi', 'invalid_usage', /no persona named "nobody"/],
  ['run --agent tester --persona reviewer -- hi', 'invalid_usage', /is a persona/],
  ['run --fallback nobody -- hi', 'agent_not_found', /nobody/],
  ['run --read-only --allow-command ls -- hi', 'invalid_usage', /--allow-command could change/],
  ['run --files nope.txt -- hi', 'invalid_usage', /nope\.txt is not a file/],
  ['run --fork-session -- hi', 'invalid_usage', /needs --resume/],
  ['run --session-id abc -- hi', 'invalid_usage', /UUID/],
  ['codex run --resume latest -- hi', 'invalid_usage', /UUID/],
  ['send', 'invalid_usage', /needs a task id/],
  ['trust --yes', 'invalid_usage', /no config/],
  ['usage now', 'invalid_usage', /too many arguments/],
  ['status nope', 'task_not_found', /nope/],
  ['wait abcdefgh', 'task_not_found', /abcdefgh/],
  ['logs nope', 'task_not_found', /nope/],
  ['cleanup nope', 'task_not_found', /nope/],
  ['result ../../etc', 'invalid_usage', /not a valid task id/],
  ['result', 'invalid_usage', /needs a task id/],
  ['cancel', 'invalid_usage', /needs a task id/],
  ['cancel t --all', 'invalid_usage', /not both/],
  ['wait --after nonsense', 'invalid_usage', /not a known cursor/],
])('`%s` is %s, and stores nothing', async (line, error, detail) => {
  const world = new StandInWorld();
  expectRefusal(await world.cli(...line.split(' ').filter(Boolean)), error, detail);
  expect(existsSync(world.home)).toBe(false);
});

test('a CLI that is not installed is named, with its install command', async () => {
  const world = new StandInWorld([]);
  const env = { PATH: world.path('bin') };
  const refusal = await world.call(['codex', 'run', '--', 'hi'], { env });
  expectRefusal(refusal, 'agent_not_found', /`codex` is not on PATH/);
  expect(refusal.json.action).toBe('npm install -g @openai/codex');
  expectRefusal(await world.call(['run', '--', 'hi'], { env }), 'agent_not_found', /claude, codex/);
});

test('a state folder that cannot be made is `state_unwritable`', async () => {
  const world = new StandInWorld();
  const env = { SUBAGENT_HOME: `${world.write('a-file', '')}/state` };
  expectRefusal(await world.call(['run', '--', 'hi'], { env }), 'state_unwritable', /a-file.state cannot be written/);
  expect(world.starts('hi')).toEqual([]);
});

test.each([
  ['max_parallel: 0\n', /line 1: max_parallel takes a whole number/],
  ['# mine\n\nmax_parallel: many\n', /line 3: max_parallel takes/],
  ['default_agent: codex\r\nMax_Parallel: 2\r\n', /line 2: Max_Parallel is not a key here; did you mean max_parallel/],
  ['max_parallel: 2\nmax_parallel: 3\n', /line 2: .*unique/],
  ['agents:\n  x:\n    extends: claude\n    timeout: soon\n', /line 4: agents.x.timeout takes a duration/],
  ['agents:\n  x:\n    extends: claude\n    modle: a\n', /line 4: agents.x.modle is not a key/],
  ['agents:\n  x:\n    command: tool --flag\n', /line 3: agents.x.command takes a list/],
  ['agents:\n  x:\n    price:\n      input: 1\n      output: free\n', /line 5: agents.x.price.output takes US dollars/],
  ['agents:\n  x: {extends: claude}\n  X: {extends: codex}\n', /line 3: agents.X is there twice/],
  ['default_agent: x\nagents:\n  x: {model: a}\n', /line 3: agents.x needs `extends` or `command`/],
  ['default_agent: x\nagents:\n  x: {extends: y}\n', /line 3: agents.x extends y, which is not/],
  ['default_agent: x\nagents:\n  x: {extends: y}\n  y: {extends: x}\n', /line 3: agents.x extends leads back/],
  ['- a\n', /line 1: the file takes/],
  ['max_parallel: *nothing\n', /alias/],
  [Buffer.from('\uFEFFmax_parallel: 2\n', 'utf16le'), /UTF-8/],
])('the config %j is refused with its place', async (text, detail) => {
  const world = new StandInWorld();
  world.configure(text);
  const refusal = await world.cli('run', '--', 'hi');
  expectRefusal(refusal, 'invalid_config', detail);
  expect(refusal.json.detail).toContain('config.yaml');
});

test('--help and --version are plain text', async () => {
  const world = new StandInWorld();
  for (const args of [['--help'], ['help'], ['claude', '--help']]) {
    expect(await world.start(args).done).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^Usage: .*cleanup/s),
    });
  }
  for (const args of [
    ['run', '--help'],
    ['help', 'run'],
    ['codex', 'run', '-h'],
  ]) {
    expect(await world.start(args).done).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/--idle-timeout.*Examples:/s),
    });
  }
  expect(await world.start(['--version']).done).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^\d+\.\d+\.\d+\n$/),
  });
});

test('a misspelt flag gets the one that was meant', async () => {
  const reply = await new StandInWorld().cli('run', '--acess', 'read', '--', 'hi');
  expectRefusal(reply, 'invalid_usage', /Did you mean --access/);
});

test('a prompt that the CLI would cut short fails its task', async () => {
  const world = new StandInWorld();
  const { json } = await world.cli('gemini', 'run', '--prompt-file', world.write('long', 'words '.repeat(1_500_000)));
  expect([json.cause, world.starts('words')]).toEqual(['incompatible', []]);
});
