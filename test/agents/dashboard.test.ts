import { expect, test } from 'vitest';
import { dashboard, fill, HOSTILE, lists, press, shareBrowser, shows } from '../support/browser.js';
import { serving } from '../support/server.js';
import { eventually, StandInWorld, writes } from '../support/world.js';

shareBrowser();

const newWorld = () => new StandInWorld(['claude', 'codex']);

test('the token leaves the address and lasts a reload; a missing or wrong one is asked for', async () => {
  const { server, page, main, open } = await dashboard(newWorld(), 'hooks');
  await page.goBack();
  await shows(main, 'No tasks yet');
  expect(page.url()).toBe(`${server.url}/#/tasks`);
  await open('board');
  await page.reload();
  await shows(main, 'Nothing is on the board');
  await page.evaluate(() => sessionStorage.clear());
  await page.reload();
  await fill(main, { Token: 'wrong' });
  await press(main, 'Open');
  await shows(main, 'That token was not accepted');
  await page.goto(server.dashboard);
  await shows(main, 'Nothing is on the board');
  await page.goto(`${server.url}/#token=wrong`);
  await fill(main, { Token: server.token });
  await press(main, 'Open');
  await shows(main, 'Nothing is on the board');
  expect([page.url(), await page.evaluate(() => localStorage.length)]).toEqual([`${server.url}/#/board`, 0]);
});

test('a lost connection is shown, and all is read anew when the server is back', async () => {
  const [world, env] = [newWorld(), { SUBAGENT_TOKEN: 'the+same/token=each-time' }];
  await world.begin('slow');
  const { server, main } = await dashboard(world, 'tasks', { env });
  await shows(main.locator('.row'), 'Running');
  await server.stop();
  await shows(main, 'Connection lost', 'slow');
  world.go('slow');
  await world.outcome('slow');
  await serving(world, ['--port', new URL(server.url).port], { env });
  await shows(main.locator('.row'), 'Completed');
  expect(await main.innerText()).not.toContain('Connection lost');
});

test('a hidden tab gives up its connections, and catches up when it is seen again', async () => {
  const world = newWorld();
  await world.begin('slow', [{ say: 'Early' }], [{ answer: 'Late' }]);
  const { page, region } = await dashboard(world, 'task/slow');
  const hide = (value) =>
    page.evaluate((value) => {
      Object.defineProperty(document, 'hidden', { value, configurable: true });
      document.dispatchEvent(new Event('visibilitychange'));
    }, value);
  await shows(region('Events'), 'Early');
  const closed = [/api\/stream/, /logs\?follow/].map((path) =>
    page.waitForEvent('requestfailed', (sent) => path.test(sent.url())),
  );
  await Promise.all([...closed, hide(true)]);
  world.go('slow');
  await world.outcome('slow');
  await hide(false);
  await shows(region('Answer'), 'Late');
  await shows(region('Events'), 'Late');
});

test('usage is charted with its figures, and the event log is searched', async () => {
  const world = newWorld();
  await Promise.all([
    world.run('good', [{ answer: 'Done' }], '--model', 'small'),
    world.run('bad', [{ stderr: HOSTILE }, { exit: 1 }], '--agent', 'codex'),
  ]);
  const { main, open, region } = await dashboard(world, 'usage');
  await shows(region('By agent'), /claude\s+\$0\.0006\s+110\s+1\s+1\s+0\s+codex\s+–\s+–\s+1\s+0\s+1/);
  await shows(region('By model'), /small\s+\$0\.0006/);
  await fill(main, { Period: '7' });
  await eventually(async () =>
    expect(
      await main
        .getByRole('img', { name: /^Cost by day/ })
        .locator('g')
        .count(),
    ).toBe(7),
  );
  await main.getByText('Show as a table').click();
  await shows(region('By day'), /\d{4}-\d\d-\d\d\s+\$0\.0006\s+110/);
  await open('events');
  await shows(region('Event log'), /completed\s+good/);
  await fill(main, { 'Search events': 'onerror' });
  await lists(region('Event log').getByRole('link'), ['bad']);
  await shows(region('Event log'), HOSTILE);
});

test('the theme follows the system until one is chosen, which is remembered', async () => {
  const { page } = await dashboard(newWorld(), 'tasks', { colorScheme: 'dark' });
  const scheme = () => page.evaluate(() => getComputedStyle(document.body).colorScheme);
  expect(await scheme()).toBe('dark');
  await page.emulateMedia({ colorScheme: 'light' });
  await expect.poll(scheme).toBe('light');
  await fill(page, { Theme: 'dark' });
  await page.reload();
  expect(await scheme()).toBe('dark');
});

test('a task is run and approved with the keyboard alone', async () => {
  const world = newWorld();
  const { page, main, dialog, region } = await dashboard(world);
  const { keyboard } = page;
  const hasFocus = (target) => target.evaluate((element) => element.matches(':focus-visible'));
  const use = async (target, key) => {
    for (let tabs = 0; !(await hasFocus(target)); tabs++) {
      expect(tabs).toBeLessThan(30);
      await keyboard.press('Tab');
    }
    await keyboard.press(key);
  };
  const opener = page.getByRole('button', { name: 'Run a task' });
  await use(opener, 'Enter');
  await shows(dialog, 'Prompt');
  await keyboard.press('Escape');
  await lists(dialog, []);
  expect(await hasFocus(opener)).toBe(true);
  await keyboard.press('Enter');
  await shows(dialog, 'Prompt');
  await keyboard.type('hi');
  await use(dialog.getByLabel('Approval'), 'Space');
  await use(dialog.getByRole('button', { name: 'Run' }), 'Enter');
  await use(main.getByRole('button', { name: 'Approve' }), 'Enter');
  await shows(region('Answer'), 'Hello');
  expect(await world.json('status')).toMatchObject([{ status: 'completed' }]);
});

test('no view is wider than a phone', async () => {
  const [world, long] = [newWorld().repository(), 'w'.repeat(200)];
  world.configure(
    `board:\n  dev: { source: { folder: tasks }, paused: true }\nhooks:\n  - { on: held, run: ${long} }\n`,
  );
  world.write(`tasks/todo/${long}.md`, 'hi');
  world.script('job', writes({ [long]: long }, long));
  const tasks = [
    { id: 'one', prompt: `job ${long}`, model: long },
    { id: 'two', prompt: 'hi', after: ['one'] },
  ];
  await world.plan({ tasks });
  const { server, page, main, dialog, open } = await dashboard(world, 'tasks', { width: 375 });
  const { key, group } = await server.json('/api/tasks/one');
  const overflow = (box) => box.evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth);
  for (const [view, text] of [
    ['tasks', long.slice(0, 100)],
    [`task/${key}`, 'tokens in'],
    [`task/${key}?tab=diff`, `+${long}`],
    [`task/${key}?tab=attempts`, 'Outcome'],
    [`group/${group}`, /Plan.*Completed.*Any status.*hi/s],
    ['board', `${long}.md`],
    ['usage', 'By model'],
    ['events', 'submitted'],
    ['agents', /Log in.*GH_TOKEN/s],
    ['personas', 'read access'],
    ['hooks', 'On held'],
  ]) {
    await open(view);
    await shows(main, text);
    expect(await overflow(page.locator('html')), view).toBe(0);
  }
  await press(page, 'Run a task');
  await shows(dialog, 'tester');
  expect(await overflow(dialog)).toBe(0);
});
