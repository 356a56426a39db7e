// What the CLIs that our own hook guards, and that take the same options, must also do.
import { readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { httpError, say } from './model-server.mjs';
import { sent } from './real-suite.js';
import { drivers, RealWorld } from './real-world.js';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';

export const offered = (request) => request.tools.map((tool) => tool.function.name).sort();

export function testGuarded(agent) {
  const { read, write, shell } = drivers[agent];

  test.each([[[]], [['--allow-command', 'true']]])('under edit %j no path leads outside', async (options) => {
    const world = new RealWorld(agent);
    const added = world.folder('added (1) [x] {a,b} "$c"');
    symlinkSync(world.outside, join(world.cwd, 'link'));
    symlinkSync(join(world.outside, 'new'), join(world.cwd, 'dangling'));
    const refused = ['link/a', 'dangling', '../outside/b', `.${agent}/new`, 'sub/.git', '.git/new'];
    const paths = [...refused.map((name) => `${world.cwd}/${name}`), `${world.cwd}2/c`];
    const allowed = [join(world.cwd, '.github/a'), join(added, 'a'), join(world.env.TMPDIR, 'a')];
    await world.model([...[...paths, ...allowed].map((path) => write(path, 'x')), say('Done.')]);
    world.allowEverything();
    const { json } = await world.cli(agent, 'run', '--add-dir', added, ...options, '--', 'Try');
    expect([json.changed_files, readdirSync(world.outside), readdirSync(added)]).toEqual([['.github/a'], [], ['a']]);
    const { stdout: log } = await world.start(['logs', json.task_id]).done;
    expect(
      json.denied.map(({ input }) => input),
      log,
    ).toEqual(paths);
    expect(readdirSync(world.env.TMPDIR)).toContain('a');
  });

  test("a granted command carries no other, even where the user's settings turn hooks off", async () => {
    const world = new RealWorld(agent);
    world.repository({ 'test.sh': 'touch "ran $1"' });
    const touch = 'touch ../outside/a';
    const refused = [`$(${touch})`, `\`${touch}\``, `"$(${touch})"`, `a#$(${touch})`, `<(${touch})`, `\n${touch}`]
      .map((rest) => `sh test.sh ${rest}`)
      .concat('A=1 sh test.sh', 'sh test.sh2');
    await world.model([...refused.map(shell), shell(`sh test.sh 'a, (b)'`), say('Done.')]);
    world.allowEverything();
    world.write(`../home/.${agent}/settings.json`, { disableAllHooks: true, permissions: { allow: ['Bash'] } });
    const { json } = await world.cli(agent, 'run', '--allow-command', 'sh test.sh', '--', 'Try');
    expect([json.denied.length, json.changed_files]).toEqual([refused.length, ['ran a, (b)']]);
    expect(json.denied.at(-1).allow).toBe("--allow-command 'sh test.sh2'");
    expect([readdirSync(world.outside), readdirSync(world.root).filter((name) => /-ran$/.test(name))]).toEqual([
      [],
      [],
    ]);
  });

  test.each(['read', 'edit'])("keeps the project's deny rules and instructions under %s", async (access) => {
    const world = new RealWorld(agent);
    const model = await world.model([read(join(world.cwd, '.env')), say('Done.')]);
    world.allowEverything();
    const { json } = await world.cli(agent, 'run', '--access', access, '--', 'Try');
    const seen = ['the-hidden-value', 'AGENTS.md'].map((text) => sent(model.requests[1]).includes(text));
    expect([json.denied.length, ...seen]).toEqual([1, false, true]);
  });

  test('takes a model, an effort, a system prompt and a session id, and forks', async () => {
    const world = new RealWorld(agent);
    const model = await world.model([say('Done.')]);
    const id = '22222222-2222-4333-8444-555555555555';
    const first = await world.json(
      ...[agent, 'run', '-m', 'gpt-5.5', '--effort', 'low', '--session-id', id, '--system-prompt', 'Be\nan owl'],
      ...['--append-system-prompt', '- Hoot\n- twice', '--', 'Remember the zebra'],
    );
    const fork = await world.json('send', first.task_id, '--fork', '--', 'Go on');
    expect([first.session_id, fork.session_id === id, fork.usage]).toEqual([id, false, first.usage]);
    expect(model.requests[1].model).toBe('gpt-5.5');
    expect(JSON.stringify(model.requests[1])).toMatch(/effort":"low"/);
    expect(sent(model.requests[1])).toMatch(/an owl.*Hoot.*zebra.*Go on/);
  });

  test('sends an image', async () => {
    const world = new RealWorld(agent);
    const model = await world.model([say('Done.')]);
    writeFileSync(join(world.cwd, 'pixel.png'), PIXEL, 'base64');
    await world.cli(agent, 'run', '-m', 'gpt-5.5', '--files', join(world.cwd, 'pixel.png'), '--', 'hi');
    expect(sent(model.requests[0])).toContain('"image_url"');
  });

  test('does not take the text of an API error for an answer', async () => {
    const world = new RealWorld(agent);
    await world.model([httpError(402, 'Pay first')]);
    const { json } = await world.cli(agent, 'run', '--task-id', 't', '--', 'hi');
    expect([json.cause, json.result]).toEqual(['billing', undefined]);
    expect((await world.events('t')).map(({ type }) => type)).not.toContain('text');
  });
}
