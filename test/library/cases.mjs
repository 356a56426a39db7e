// What a program may expect of the library. library.test.ts runs each case in a process of its own, on Node, Bun or Deno.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as library from '../../dist/index.js';

const { agents, apply, approve, cancel, cleanup, events, result, resume, review } = library;
const { run, send, status, SubagentError, usage, wait } = library;
const inScripts = (name) => join(process.env.SCRIPTS, name);
const HANG = [{ say: 'So far' }, { mark: 'up' }, { until: 'go' }, { answer: 'Done' }];
const go = () => writeFileSync(inScripts('go'), '');

function script(name, ...starts) {
  writeFileSync(inScripts(`${name}.script`), JSON.stringify(starts));
  return name;
}

async function untilUp() {
  while (!existsSync(inScripts('up'))) await sleep(20);
}

const firstStart = (name) => JSON.parse(readFileSync(inScripts(`${name}.starts`), 'utf8').split('\n')[0]);
const cli = (...args) => JSON.parse(execFileSync(process.env.NODE, [process.env.BUNDLE, ...args]));

async function all(iterator) {
  const items = [];
  for await (const item of iterator) items.push(item);
  return items;
}

function refused(promise, error, detail) {
  return assert.rejects(promise, (thrown) => {
    assert.ok(thrown instanceof SubagentError && thrown instanceof Error, String(thrown));
    assert.deepEqual([thrown.name, thrown.error, thrown.message], ['SubagentError', error, thrown.detail]);
    assert.match(thrown.detail, detail);
    assert.match(thrown.action, /\w/);
    return true;
  });
}

export const cases = {
  async "run gives the finished task, and replies are the CLI's"() {
    const task = await run({ agent: 'claude', prompt: 'hi', taskId: 't' });
    assert.deepEqual([task.task_id, task.status, task.result], ['t', 'completed', 'Hello']);
    assert.deepEqual((await wait()).tasks, []);
    assert.deepEqual(await result('t'), cli('result', 't'));
    assert.deepEqual(await status('t'), cli('status', 't'));
    assert.deepEqual(await status(), cli('status'));
    assert.deepEqual(await status(['t']), cli('status'));
    assert.deepEqual(await wait({ taskId: 't' }), cli('wait', 't'));
    assert.deepEqual(await agents('codex'), cli('agents', 'codex'));
    assert.deepEqual(await usage({ by: 'agent' }), cli('usage', '--by', 'agent'));
    assert.deepEqual(await cleanup(), { cleaned: 1 });
  },

  async 'options are those of run, in camelCase'() {
    const env = { ONE: 'a=b c', GONE: undefined };
    const options = { prompt: 'hi', readOnly: true, maxTurns: 3, appendSystemPrompt: '-x', idleTimeout: '5m', env };
    assert.equal((await run({ ...options, dryRun: true })).access, 'read');
    assert.deepEqual(await status(), []);
    await run({ ...options, model: undefined, bg: false });
    const { args, env: seen } = firstStart('hi');
    assert.match(args.join(' '), /--max-turns[= ]3/);
    assert.deepEqual([seen.ONE, seen.GONE, process.env.ONE], ['a=b c', undefined, undefined]);
  },

  async 'a failed task is a reply, and resume continues it'() {
    const prompt = script('t', [{ exit: 1 }], [{ answer: 'Now' }]);
    const { task_id, status: first, error } = await run({ prompt });
    assert.deepEqual([first, error], ['failed', 'agent_failed']);
    assert.equal((await resume(task_id, { wait: true })).result, 'Now');
  },

  async 'a refusal throws our error, and starts nothing'() {
    const prompt = 'hi';
    await refused(run({ prompt, agent: 'nobody' }), 'agent_not_found', /nobody/);
    await refused(run({ prompt, task_id: 't' }), 'invalid_usage', /no option task_id/);
    await refused(run({ prompt, maxTurns: 0 }), 'invalid_usage', /^maxTurns takes/);
    await refused(run({ prompt, bg: 'yes' }), 'invalid_usage', /^bg takes true or false/);
    await refused(run({ prompt, model: 'a\0b' }), 'invalid_usage', /^model takes/);
    await refused(run({ prompt, env: { A: {} } }), 'invalid_usage', /^env takes/);
    await refused(run({ prompt, signal: new AbortController() }), 'invalid_usage', /AbortSignal/);
    await refused(run({ prompt, each: [] }), 'invalid_usage', /matches no file/);
    await refused(run({ prompt, tools: [] }), 'invalid_usage', /^tools takes/);
    await refused(run({ prompt: 7 }), 'invalid_usage', /prompt takes text/);
    await refused(run({ prompt: 'x'.repeat(11 * 2 ** 20) }), 'limit_exceeded', /10 MB/);
    await refused(run({ plan: [{ prompt, after: 'x' }] }), 'invalid_plan', /^task 1/);
    await refused(run({}), 'invalid_usage', /no prompt/);
    await refused(run(prompt), 'invalid_usage', /one object/);
    await refused(status('nothing'), 'task_not_found', /nothing/);
    await refused(status(7), 'invalid_usage', /id is text/);
    await refused(cleanup([]), 'invalid_usage', /empty/);
    await refused(cleanup({ taskId: [], force: true }), 'invalid_usage', /empty/);
    await refused(cleanup(undefined, { force: true }), 'invalid_usage', /undefined/);
    await refused(wait('t', AbortSignal.timeout(1)), 'invalid_usage', /not an object/);
    await refused(run({ prompt, env: new Map() }), 'invalid_usage', /^env takes/);
    await refused(run({ plan: [{ prompt, retries: 1n }] }), 'invalid_plan', /not plain data/);
    const moved = run({ prompt });
    process.chdir('..');
    await refused(moved, 'invalid_usage', /changed its folder/);
    process.chdir('work');
    await refused(cancel(undefined), 'invalid_usage', /needs a task id/);
    await refused(all(events('nothing')), 'task_not_found', /nothing/);
    assert.deepEqual(await status(), []);
    process.env.SUBAGENT_HOME = join(process.env.BUNDLE, 'state');
    await refused(run({ prompt }), 'state_unwritable', /state/);
  },

  async 'a background task is waited for, followed up and cancelled'() {
    const { task_id, mode } = await run({
      prompt: script('t', HANG, [{ answer: 'Again' }], [{ until: 'never' }]),
      bg: true,
    });
    assert.equal(mode, 'background');
    assert.equal((await wait(task_id, { timeout: 0.1 })).status, 'running');
    go();
    assert.equal((await wait([task_id])).tasks[0].result, 'Done');
    const second = await send(task_id, 'More');
    assert.deepEqual(
      [second.result, second.follow_up, (await status(task_id)).follow_up],
      ['Again', undefined, second.task_id],
    );
    const third = await send(task_id, { prompt: 'And more', bg: true });
    assert.equal((await cancel({ all: true })).counts.cancelled, 1);
    assert.equal((await cancel(third.task_id)).status, 'cancelled');
  },

  async 'an abort cancels the task of a run, and keeps its output'() {
    const controller = new AbortController();
    const running = run({ prompt: script('t', HANG), signal: controller.signal });
    await untilUp();
    controller.abort();
    const task = await running;
    assert.deepEqual([task.status, task.result], ['cancelled', 'So far']);
  },

  async 'an abort ends the check of an agent'() {
    script('Reply', HANG);
    const controller = new AbortController();
    const checking = agents('claude', { check: true, signal: controller.signal });
    await untilUp();
    controller.abort();
    assert.equal((await checking)[0].check.status, 'cancelled');
  },

  async 'an abort before the start rejects, and one of a wait leaves the work running'() {
    const controller = new AbortController();
    const early = run({ prompt: 'hi', signal: controller.signal });
    controller.abort();
    await assert.rejects(early, { name: 'AbortError' });
    await assert.rejects(run({ prompt: 'hi', signal: controller.signal }), { name: 'AbortError' });
    assert.deepEqual(await status(), []);
    const { task_id } = await run({ prompt: script('t', HANG), bg: true });
    const signal = AbortSignal.timeout(1000);
    const waits = await Promise.all(Array.from({ length: 20 }, () => wait(task_id, { signal })));
    assert.deepEqual([...new Set(waits.map((reply) => reply.status))], ['running']);
    go();
    assert.equal((await wait(task_id)).status, 'completed');
  },

  async 'events arrive while the task runs, normalised or raw'() {
    const { task_id } = await run({ prompt: script('t', HANG), bg: true });
    const seen = [];
    for await (const event of events(task_id)) {
      seen.push(event.text ?? event.type);
      if (event.text === 'So far') go();
    }
    assert.deepEqual(seen, ['started', 'So far', 'Done', 'usage', 'finished']);
    const raw = await all(events(task_id, { raw: true }));
    assert.deepEqual(
      raw.map((line) => JSON.parse(line).type),
      ['system', 'assistant', 'assistant', 'result'],
    );
  },

  async 'a program that stops reading events can end, and the task goes on'() {
    const { task_id } = await run({ prompt: script('t', HANG), bg: true });
    await untilUp();
    for await (const _ of events(task_id)) break;
    assert.equal((await all(events(task_id, { follow: false }))).length, 2);
    assert.equal((await all(events(task_id, { signal: AbortSignal.timeout(1000) }))).length, 2);
    assert.equal((await status(task_id)).status, 'running');
  },

  async 'a plan runs in worktrees, and is approved, reviewed and applied'() {
    const [a, b] = ['a', 'b'].map((name) => script(name, [{ write: [`${name}.txt`, name] }, { answer: name }]));
    const plan = { tasks: [{ prompt: a }, { prompt: b, agent: 'codex' }] };
    const { group_id, status: held } = await run({ plan, approval: true });
    assert.equal(held, 'held');
    assert.deepEqual((await approve(group_id, { wait: true })).counts, { completed: 2 });
    const landed = await apply(group_id, { verify: 'git ls-files' });
    assert.deepEqual(landed, { applied: true, changed_files: ['a.txt', 'b.txt'] });
    assert.equal(readFileSync('b.txt', 'utf8'), 'b');
    script('Review', [{ answer: '{"verdict":"approve","findings":[]}' }]);
    assert.equal((await review({ agent: ['claude', 'codex'] })).verdict, 'approve');
  },

  async 'an edit of the config counts at once'() {
    await run({ prompt: 'hi' });
    for (const model of ['aaa', 'bbb', 'ccc']) {
      writeFileSync(join(process.env.SUBAGENT_HOME, 'config.yaml'), `agents: { claude: { model: ${model} } }`);
      await sleep(50);
      await run({ prompt: model });
      assert.match(firstStart(model).args.join(' '), new RegExp(`--model[= ]${model}`));
    }
  },

  async 'twenty runs at once each get their own answer'() {
    const names = Array.from({ length: 20 }, (_, index) => `t${index}`);
    const tasks = await Promise.all(
      names.map((name) => run({ prompt: script(name, [{ answer: name }]), readOnly: true })),
    );
    assert.deepEqual(
      tasks.map((task) => task.result),
      names,
    );
  },

  async 'a task outlives a signal to the process group of the program that started it'() {
    const program = `import { run } from ${JSON.stringify(import.meta.resolve('../../dist/index.js'))};
      await run({ prompt: '${script('t', HANG)}', taskId: 't', bg: true });
      if (process.platform !== 'win32') process.kill(-process.pid, 'SIGTERM');`;
    writeFileSync('program.mjs', program);
    const [runtime, ...args] = JSON.parse(process.env.RUNTIME_COMMAND);
    await once(spawn(runtime, [...args, 'program.mjs'], { detached: true, stdio: 'inherit' }), 'exit');
    go();
    assert.equal((await wait('t')).tasks[0].result, 'Done');
  },

  async 'an abort stops the check of an apply, and nothing lands'() {
    const { task_id } = await run({ prompt: script('t', [{ write: ['a', 'a'] }, { answer: 'ok' }]), worktree: true });
    const controller = new AbortController();
    const verify = `"${process.env.NODE}" -e "fs.writeFileSync(process.env.UP, ''); setInterval(() => {}, 1000)"`;
    const applying = apply(task_id, { verify, env: { UP: inScripts('up') }, signal: controller.signal });
    await untilUp();
    controller.abort();
    assert.deepEqual([(await applying).applied, existsSync('a')], [false, false]);
  },

  async 'cleanup spares other tasks'() {
    const { task_id } = await run({ prompt: script('t', HANG), bg: true });
    go();
    await wait(task_id);
    await cleanup((await run({ prompt: 'hi' })).task_id);
    assert.deepEqual(
      (await status()).map((task) => task.task_id),
      [task_id],
    );
  },

  async 'it sets no handler, and patches nothing'() {
    const signals = ['SIGINT', 'SIGTERM', 'SIGHUP', 'exit', 'uncaughtException', 'unhandledRejection'];
    const state = () => [
      signals.map((name) => process.listenerCount(name)),
      process.emit,
      process.cwd,
      { ...process.env },
    ];
    const [before, added] = [state(), []];
    process.on('newListener', (name) => added.push(name));
    // The second takes a lock to move the name, and `agents` starts programs.
    for (const _ of [1, 2]) await run({ prompt: 'hi', taskId: 't' });
    await agents();
    assert.deepEqual([state(), added.filter((name) => signals.includes(name))], [before, []]);
  },
};
