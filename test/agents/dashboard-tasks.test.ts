import { utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { dashboard, fill, HOSTILE, lists, press, shareBrowser, shows } from '../support/browser.js';
import { eventually, HANG, LOGGED_OUT, StandInWorld, statuses, writes } from '../support/world.js';

shareBrowser();

const newWorld = () => new StandInWorld(['claude', 'codex']);
const buttonsOf = (page) => page.locator('.page-head button');

test('the list follows the tasks of all projects, and is filtered and searched', async () => {
  const world = newWorld();
  const { page, main, region } = await dashboard(world);
  const titles = main.locator('.row a');
  await shows(main, 'No tasks yet');
  await world.begin('slow', [{ say: 'Reading the cart' }]);
  await shows(region('work'), /Running\s+slow\s+slow · Reading the cart\s+claude/);
  await world.call(['run', '--agent', 'codex', '--', world.script('broken', [{ exit: 1 }])], {
    cwd: world.folder('other'),
  });
  await shows(main, /Unfinished\s+work.*slow.*Finished\s+other.*Failed\s+broken/s);
  await shows(region('At a glance'), /Running\s+1\s/, /Failed\s+1\s/, /Memory\s+\d+%/);
  await fill(main, { Status: 'running' });
  await lists(titles, ['slow']);
  world.go('slow');
  await shows(main, 'No task matches', /Cost today\s+\$0\.0006/);
  await fill(main, { Status: '', Agent: 'codex' });
  await lists(titles, ['broken']);
  await fill(main, { Agent: '', 'Search tasks': 'slo' });
  await lists(titles, ['slow']);
  await page.reload();
  await lists(titles, ['slow']);
  await world.cli('cleanup', 'slow');
  await lists(titles, []);
});

test('a running task has a clock, is marked when it is silent, and is cancelled and resumed', async () => {
  const world = newWorld();
  await world.begin('slow', [{ say: 'Thinking' }]);
  const [record] = Object.keys(world.stateFiles()).filter((name) => name.endsWith('task.json'));
  const [task, since] = [JSON.parse(world.read(record, world.home)), Date.now() - 300_000];
  world.write(`../state/${record}`, { ...task, state: { ...task.state, started_at: since } });
  for (const log of ['stdout', 'stderr'])
    utimesSync(`${world.home}/tasks/${task.key}/attempt-1/${log}`, since / 1000, since / 1000);
  const { page, main, region } = await dashboard(world);
  await shows(main, /Silent for 5:\d\d/);
  const clock = await main.locator('.row-clock').innerText();
  await shows(main.locator('.row-clock'), new RegExp(`^(?!${clock})5:`));
  await main.getByRole('link', { name: 'slow' }).click();
  await shows(region('Events'), 'Thinking');
  await lists(buttonsOf(page), ['Cancel']);
  await press(main, 'Cancel');
  await lists(buttonsOf(page), ['Resume', 'Resume with…']);
  expect((await world.json('status', 'slow')).status).toBe('cancelled');
  await press(main, 'Resume');
  await shows(region('Answer'), 'resumed');
  await shows(region('Events'), 'attempt 2');
  await press(main, 'Attempts');
  await shows(main.getByRole('table'), /Cancelled.*Completed/s);
});

test('the form runs a task with its options, asks before full access, and shows a refusal', async () => {
  const world = newWorld().repository();
  const { page, main, dialog, region } = await dashboard(world);
  await press(page, 'Run a task');
  await lists(dialog.getByLabel('Agent', { exact: true }).locator('option'), ['Default', 'claude', 'codex']);
  await fill(dialog, { Prompt: world.script('job', writes({ 'a.txt': 'a' })), Agent: 'claude', Persona: 'tester' });
  await fill(dialog, { Model: 'small', Verify: 'test -f a.txt', Worktree: true });
  await fill(dialog, { 'Add another option': 'task_id', task_id: 'no good' });
  await press(dialog, 'Run');
  await shows(dialog.getByRole('alert'), 'is not a valid task id', 'Use 1 to 64');
  await fill(dialog, { task_id: 'mine', Access: 'full' });
  await press(dialog, 'Run');
  await press(page.getByRole('dialog', { name: 'Give full access?' }), 'Cancel');
  expect(await world.json('status')).toEqual([]);
  await press(dialog, 'Run');
  await press(page, 'Give full access');
  await shows(region('Changed files'), 'a.txt');
  const { status, workspace } = await world.outcome('mine');
  expect([status, world.read('a.txt', workspace), world.read('a.txt')]).toEqual(['completed', 'a', undefined]);
  expect(world.starts('job')[0].args.join(' ')).toMatch(/^(?=.*small)(?=.*(bypass|skip-permissions))/s);
  await press(main, 'Attempts');
  await shows(main.getByRole('table'), /Completed\s+verify/);
});

test('full access that a persona would give is asked about too', async () => {
  const world = newWorld();
  world.write('../state/agents/bold.md', '---\naccess: full\n---\nGo');
  const { page, dialog } = await dashboard(world);
  await press(page, 'Run a task');
  await fill(dialog, { Prompt: 'hi', Persona: 'bold' });
  await press(dialog, 'Run');
  await shows(dialog, 'Give full access?');
  expect(await world.json('status')).toEqual([]);
});

test('held work is approved or rejected, and a follow-up goes to its session', async () => {
  const world = newWorld();
  world.script('yes', [{ answer: 'First' }], [{ answer: 'Second' }]);
  for (const name of ['yes', 'no']) await world.cli('run', '--bg', '--approval', '--task-id', name, '--', name);
  const { page, main, region } = await dashboard(world);
  await shows(region('At a glance'), /Needs you\s+2\s/);
  await main.getByRole('link', { name: 'no', exact: true }).click();
  await lists(buttonsOf(page), ['Approve', 'Reject']);
  await press(main, 'Reject');
  await shows(main, 'Cancelled');
  await page.goBack();
  await press(main, 'Approve yes');
  await main.getByRole('link', { name: 'yes', exact: true }).click();
  await shows(region('Answer'), 'First');
  expect(statuses(await world.json('wait', 'yes', 'no'))).toEqual({ yes: 'completed', no: 'cancelled' });
  await fill(main, { 'Follow-up': 'And then?' });
  await press(main, 'Send');
  await shows(region('Answer'), 'Second');
  expect([world.starts('yes')[1].prompt, world.starts('no')]).toEqual(['And then?', []]);
});

test('what an approval grants is shown in the list and on the page, as text and with secrets masked', async () => {
  const world = newWorld().repository();
  const env = { DEPLOY_TOKEN: 'a-long-secret-value' };
  const options = ['--access', 'full', '--model', 'large', '--isolation', 'home', '--apply', '--review', 'claude'];
  const commands = ['--setup', `login ${env.DEPLOY_TOKEN}`, '--verify', `echo '${HOSTILE}'`];
  await world.cli('run', '--bg', '--approval', ...options, ...commands, '--', 'Ship it');
  const { main, region } = await dashboard(world, 'tasks', { env });
  await shows(
    main.locator('.row'),
    'Full access · reviewer claude: Read access · applies its changes · model large · home isolation · setup: login',
    HOSTILE,
  );
  expect(await main.innerText()).not.toContain(env.DEPLOY_TOKEN);
  await main.getByRole('link', { name: 'Ship it' }).click();
  await shows(
    region('What you approve'),
    'Full access',
    /Model\s+large/,
    /Other agents\s+reviewer claude: Read access/,
    /Isolation\s+home/,
    /Setup\s+login/,
    HOSTILE,
    'It applies its changes',
  );
  expect(await main.innerText()).not.toContain(env.DEPLOY_TOKEN);
  await press(main, 'Reject');
  await lists(region('What you approve'), []);
});

test('a failure tells what to do, and is resumed with other options', async () => {
  const world = newWorld();
  const denials = [{ tool_name: 'Bash', tool_use_id: 'a', tool_input: { command: 'make deploy' } }];
  const end = { type: 'result', subtype: 'success', result: 'In part', permission_denials: denials };
  await world.cli(
    'run',
    '--task-id',
    'job',
    '--',
    world.script('job', LOGGED_OUT, [{ write: ['a', 'a'] }, { line: end }]),
  );
  const { main, dialog } = await dashboard(world, 'task/job');
  await shows(main.getByRole('alert'), 'Please log in', 'subagent-cli resume job');
  await press(main, 'Resume with…');
  await fill(dialog, { 'Add another option': 'model', model: 'large' });
  await press(dialog, 'Resume');
  await shows(main, /Denied calls\s+Bash make deploy needs --/);
  expect(world.starts('job')[1].args.join(' ')).toContain('large');
});

test('a diff is shown and applied; a conflict and a failed check are shown', async () => {
  const world = newWorld().repository({ 'a.txt': 'old\n' });
  await Promise.all([
    world.run('one', writes({ 'a.txt': 'one\n' }), '--worktree'),
    world.run('two', writes({ 'a.txt': 'two\n' }), '--worktree'),
    world.run('three', writes({ 'b.txt': 'b\n' }), '--worktree', '--verify', 'grep old a.txt'),
  ]);
  const { page, main, open, region } = await dashboard(world, 'task/one');
  await press(main, 'Diff');
  await lists(region('Diff').locator('.file, .removed, .added'), ['a.txt', '-old', '+one']);
  await press(main, 'Apply');
  await shows(main, /Applied\s+1 file changed/);
  await lists(buttonsOf(page), []);
  await page.reload();
  await shows(region('Details'), /Changes\s+Applied/);
  await lists(buttonsOf(page), []);
  await open('tasks');
  await shows(main, 'one · 1 file applied', 'two · 1 file changed in a worktree');
  for (const [name, trouble] of [
    ['two', /two conflicts.* in a\.txt/],
    ['three', 'grep old a.txt'],
  ]) {
    await open(`task/${name}`);
    await shows(region('Prompt'), name);
    await press(main, 'Apply');
    await shows(main.getByRole('alert'), 'Not applied', trouble, 'subagent-cli apply');
  }
  expect([world.read('a.txt'), world.read('b.txt')]).toEqual(['one\n', undefined]);
});

test('hostile text stays text in a prompt, an answer, a log and a diff, and a long log keeps its end', async () => {
  const world = newWorld().repository();
  const chatter = Array.from({ length: 2100 }, (_, index) => ({ say: `line ${index}` }));
  world.script('job', [...chatter, ...writes({ 'a.html': HOSTILE }, `Answer ${HOSTILE}`)]);
  await world.cli('run', '--', `job ${HOSTILE}`);
  const { main, region } = await dashboard(world);
  await main.getByText(`job ${HOSTILE}`).click();
  await shows(region('Prompt'), HOSTILE);
  await shows(region('Answer'), HOSTILE);
  await shows(region('Events'), /^\d+ earlier events/, HOSTILE, /completed\s*$/);
  expect(await region('Events').locator('li').count()).toBe(2000);
  await press(main, 'Diff');
  await shows(region('Diff'), `+${HOSTILE}`);
});

test("a plan's graph is live and links to its tasks, and the group is approved, cancelled, resumed and applied", async () => {
  const world = newWorld().repository();
  const tasks = [
    { id: 'api', approval: true, prompt: world.script('api', [{ mark: 'up' }, HANG], writes({ 'api.txt': 'api' })) },
    { id: 'ui', after: ['api'], prompt: world.script('ui', writes({ 'ui.txt': 'ui' })) },
  ];
  await world.plan({ tasks }, '--bg', '--worktree', '--task-id', 'orders');
  const { page, main, dialog, region } = await dashboard(world);
  await lists(main.locator('.row button'), ['Approve']);
  await shows(main, 'ui · Waits behind an approval');
  await main.getByRole('link', { name: 'ui', exact: true }).click();
  await lists(buttonsOf(page), ['Cancel']);
  await main.getByRole('link', { name: 'Group orders' }).click();
  await press(main, 'Approve');
  await shows(region('Graph'), /api\s+Running/, /ui\s+Queued/);
  await world.reached('up');
  await press(main, 'Cancel all');
  await press(dialog, 'Cancel all');
  await lists(buttonsOf(page), ['Resume', 'Resume with…']);
  expect((await world.json('status', 'api')).status).toBe('cancelled');
  await press(main, 'Resume');
  await shows(main, '2 completed');
  await press(main, 'Apply');
  await eventually(() => expect([world.read('api.txt'), world.read('ui.txt')]).toEqual(['api', 'ui']));
  await page.reload();
  await shows(main, 'ui · 1 file applied');
  await lists(buttonsOf(page), []);
  await region('Graph')
    .getByRole('link', { name: /^ui · Completed .* after api$/ })
    .click();
  await lists(main.getByRole('heading', { level: 1 }), ['ui']);
});

test('a team is run from the form, and its messages are a graph', async () => {
  const world = newWorld();
  const { page, dialog, region } = await dashboard(world);
  await press(page, 'Run a task');
  const goal = world.script('goal', [{ answer: '@codex Check the links' }], [{ answer: 'All is well' }]);
  await fill(dialog, { Prompt: goal, Team: 'codex', 'Add another option': 'env', env: 'STAND_IN_SCRIPT=goal' });
  await press(dialog, 'Run');
  await shows(region('Answer'), 'All is well');
  await shows(region('Graph'), /Check the links\s+Completed · claude → codex/);
  expect((await world.json('status')).map(({ member }) => member).sort()).toEqual(['claude', 'codex']);
});

test('a large group comes a page at a time, with the counts of all', async () => {
  const world = newWorld();
  const tasks = Array.from({ length: 310 }, (_, index) => ({ id: `t${index}`, prompt: 'hi', after: ['first'] }));
  await world.plan({ tasks: [{ id: 'first', approval: true, prompt: 'hi' }, ...tasks] }, '--access', 'read');
  const { page, main, region } = await dashboard(world);
  await shows(main, '60 of 311');
  await press(main, 'Show more');
  await shows(main, '120 of 311');
  expect(await main.locator('.row').count()).toBe(120);
  await main.getByRole('link', { name: /^Group/ }).click();
  await shows(main, '311 held', '311 tasks');
  await lists(buttonsOf(page), ['Approve', 'Reject', 'Cancel all']);
  await press(main, 'Draw it');
  await shows(region('Graph'), /^first\s+t0\s.*t309$/s);
  expect(await region('Graph').getByRole('link').count()).toBe(311);
});
