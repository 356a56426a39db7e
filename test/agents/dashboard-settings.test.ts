import { expect, test } from 'vitest';
import { dashboard, fill, HOSTILE, lists, press, shareBrowser, shows } from '../support/browser.js';
import { eventually, StandInWorld } from '../support/world.js';

shareBrowser();

const newWorld = () => new StandInWorld(['claude']);
const configOf = (world) => world.read('config.yaml', world.home);
const becomes = (world, text) => eventually(() => expect(configOf(world)).toBe(text));

const BOARD = `# Mine
board:
  # Daily work
  dev:
    source: { folder: tasks } # in the project
    every: 1h
    model: small # cheap
    max_turns: 7
    fallback: [ codex ]
`;

const HOOKS = `hooks:
  # Wake me
  - { on: [ failed ], telegram: { token: "123:written-out", chat_id: 5 } }
  - on: held # rare
    run: ./a.sh
`;

test('a board entry is made and run once, and its cards are text that links to their tasks', async () => {
  const world = newWorld();
  const { main, dialog, region } = await dashboard(world, 'board');
  await shows(main, 'Nothing is on the board');
  await press(main, 'New entry');
  await fill(dialog, { Name: 'dev', Folder: 'tasks', Every: 'often' });
  await press(dialog, 'Save');
  await shows(dialog.getByRole('alert'), 'takes a duration', 'nothing was saved');
  await fill(dialog, { Every: '1h' });
  await press(dialog, 'Save');
  await shows(region('dev'), 'folder tasks · every 1h', /Last round .* next in \d+ (min|h)/);
  world.write(`tasks/todo/${HOSTILE}.md`, 'hi');
  await shows(region('To do'), HOSTILE);
  await press(main, 'Run once');
  await shows(region('Done'), HOSTILE, 'Hello');
  expect(world.read(`tasks/done/${HOSTILE}.md`)).toContain('hi');
  await press(main, 'New entry');
  await fill(dialog, { Name: 'dev', Folder: 'other' });
  await press(dialog, 'Save');
  await shows(dialog.getByRole('alert'), 'There is already one named dev');
  await press(dialog, 'Cancel');
  await region('Done').getByRole('link').click();
  await shows(region('Answer'), 'Hello');
});

test('an item that waits for approval says so on its card, and is approved there', async () => {
  const world = newWorld();
  const { main, dialog, region } = await dashboard(world, 'board');
  world.write('tasks/todo/Tidy up.md', 'hi');
  await press(main, 'New entry');
  await fill(dialog, { Name: 'dev', Folder: 'tasks', Every: '1s', Approval: true });
  await press(dialog, 'Save');
  await shows(region('In progress'), 'Tidy up', 'Waits for approval', 'Edit access');
  await press(region('In progress'), 'Approve Tidy up.md');
  await shows(region('Done'), 'Tidy up', 'Hello');
});

test('an entry is edited, paused and deleted, and the config keeps its comments and other keys', async () => {
  const world = newWorld();
  world.configure(BOARD);
  const { main, dialog } = await dashboard(world, 'board');
  const edited = BOARD.replace('small', 'large');
  await press(main, 'Edit');
  await shows(dialog, 'Kept as in the config: max_turns, fallback');
  await fill(dialog, { Model: 'large' });
  world.configure(BOARD.replace('7', '8'));
  await press(dialog, 'Save');
  await shows(dialog.getByRole('alert'), 'has changed on disk meanwhile');
  world.configure(BOARD);
  await press(dialog, 'Save');
  await becomes(world, edited);
  await press(main, 'Pause');
  await becomes(world, `${edited}    paused: true\n`);
  await press(main, 'Unpause');
  await becomes(world, edited);
  await press(main, 'Delete');
  await press(dialog, 'Cancel');
  expect(configOf(world)).toBe(edited);
  await press(main, 'Delete');
  await press(dialog, 'Delete');
  await shows(main, 'Nothing is on the board');
  expect(configOf(world)).toMatch(/^# Mine\n(?!.*dev)/s);
});

test("an entry's trouble is shown, and a card links only to a web address", async () => {
  const world = newWorld();
  world.configure(BOARD);
  const { page, region } = await dashboard(world, 'board');
  await shows(region('dev'), 'To do');
  const cards = ['https://example.com/issues/1', 'javascript:alert(1)'].map((url) => ({ title: HOSTILE, url }));
  const trouble = { error: 'auth_failed', detail: 'GitHub refused the token', action: 'Set GH_TOKEN' };
  await page.route('**/api/board', async (route) => {
    const [entry] = await (await route.fetch()).json();
    await route.fulfill({ json: [{ ...entry, trouble, columns: { ...entry.columns, todo: { count: 2, cards } } }] });
  });
  await page.reload();
  await shows(region('dev'), HOSTILE, trouble.detail, trouble.action);
  expect(
    await region('To do')
      .locator('a')
      .evaluateAll((links) => links.map(({ href }) => href)),
  ).toEqual([cards[0].url]);
});

test('a persona is rendered as it is typed, and is made, saved and deleted', async () => {
  const world = newWorld();
  const { page, main, dialog, region } = await dashboard(world, 'personas');
  const [TEXT, saved] = ['Front matter and instructions', () => world.read('agents/brief.md', world.home)];
  await shows(region('Rendered prompt'), 'You are a code reviewer');
  await main.getByRole('link', { name: 'New persona' }).click();
  await fill(main, { Name: 'brief', [TEXT]: '---\nacess: read\n---\nx' });
  await shows(region('Rendered prompt'), 'line 2', 'acess');
  const text = '---\nallow_command: npm test\n---\nBe brief';
  await fill(main, { [TEXT]: text });
  await shows(region('Rendered prompt'), 'edit access', /Be brief.*npm test/s);
  await press(main, 'Save');
  await lists(main.getByRole('heading', { level: 2 }), ['brief']);
  expect(saved()).toBe(text);
  await fill(main, { [TEXT]: 'Be briefer' });
  await main.getByRole('link', { name: /^tester/ }).click();
  await lists(main.getByRole('heading', { level: 2 }), ['tester']);
  await page.goBack();
  await shows(main, 'Not saved yet');
  await press(main, 'Save');
  await shows(main, /^Saved$/m);
  expect(saved()).toBe('Be briefer');
  await fill(main, { [TEXT]: 'Be mine' });
  world.write('../state/agents/brief.md', 'From an editor');
  await press(main, 'Save');
  await shows(main, 'has changed on disk meanwhile');
  expect(saved()).toBe('From an editor');
  await press(main, 'Delete');
  await press(dialog, 'Delete');
  await lists(main.locator('nav b'), ['reviewer', 'tester', 'architect']);
  expect(saved()).toBeUndefined();
});

test('hooks are edited, added and removed; a masked token, comments and edits of the file stay', async () => {
  const world = newWorld();
  world.configure(HOOKS);
  const { page, main, dialog } = await dashboard(world, 'hooks');
  await press(main, 'Edit chat 5');
  expect(await dialog.getByLabel('Bot token').inputValue()).toBe('[masked]');
  world.configure(HOOKS.replace('a.sh', 'b.sh'));
  await fill(dialog, { 'Chat id': '@mine' });
  await press(dialog, 'Save');
  await shows(dialog.getByRole('alert'), 'masked');
  await fill(dialog, { 'Bot token': '123:written-out' });
  await press(dialog, 'Save');
  await becomes(world, HOOKS.replace('a.sh', 'b.sh').replace('5', '"@mine"'));
  await press(main, 'Add a hook');
  await fill(dialog, { Kind: 'url', URL: 'https://example.com/a', Headers: 'X-Key: a:b', Held: true });
  await press(dialog, 'Save');
  await shows(main, 'https://example.com/[masked');
  expect(configOf(world)).toMatch(/X-Key: a:b/);
  await press(main, 'Add a hook');
  await fill(dialog, { Command: `cat > "${world.path('event.json')}"`, 'Only for agents': 'claude' });
  await press(dialog, 'Save');
  await shows(dialog.getByRole('alert'), 'needs `on`');
  await fill(dialog, { Completed: true });
  await press(dialog, 'Save');
  await shows(main, 'On completed · only for claude');
  await main.getByRole('button', { name: 'Remove https://example.com/' }).click();
  await press(dialog, 'Remove');
  await lists(page.locator('.hook .status'), ['Telegram', 'Command', 'Command']);
  expect(configOf(world)).toMatch(/^(?!.*example\.com).*# Wake me.*123:written-out.*# rare/s);
  await world.cli('run', '--', 'hi');
  await eventually(() => expect(world.read('../event.json')).toContain('completed'));
});

test('agents are listed with their steps, and credentials by name alone', async () => {
  const env = { ANTHROPIC_API_KEY: 'sk-ant-0123456789abcdef' };
  const { page, region } = await dashboard(newWorld(), 'agents', { env });
  await shows(region('claude'), 'Installed', '9.9.9', /Credential\s+.*ANTHROPIC_API_KEY/);
  await shows(region('codex'), 'Not installed', 'npm install -g', 'codex login');
  await shows(region('Credentials'), /^Set\s+ANTHROPIC_API_KEY/m, /Not set\s+GH_TOKEN/);
  expect(await page.content()).not.toContain(env.ANTHROPIC_API_KEY);
});
