import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BUNDLE, expectRefusal, StandInWorld } from '../support/world.js';

function filesIn(folder) {
  const names = fs.readdirSync(folder, { recursive: true }).filter((name) => fs.statSync(join(folder, name)).isFile());
  return Object.fromEntries(
    names.map((name) => [name.replaceAll('\\', '/'), fs.readFileSync(join(folder, name), 'utf8')]),
  );
}

async function installed() {
  const world = new StandInWorld().repository();
  const install = (options) => world.call(['install', '--host', 'codex', '--project'], options);
  const { path } = (await install()).json;
  return {
    world,
    install,
    path,
    edit: (name, change) => fs.writeFileSync(join(path, name), change(world.read(name, path))),
  };
}

test.each([
  ['claude', '.claude'],
  ['codex', '.agents'],
  ['opencode', '.agents'],
  ['gemini', '.agents'],
  ['Copilot', '.agents'],
])('%s gets the skill in %s, for the user or at the root of the project', async (host, folder) => {
  const world = new StandInWorld().repository();
  const options = { cwd: world.folder('work', 'deep'), env: { USERPROFILE: world.env.HOME } };
  for (const [flags, base] of [
    [[], world.env.HOME],
    [['--project'], world.cwd],
  ]) {
    const path = join(base, folder, 'skills', 'subagent-cli');
    for (const changed of [true, false])
      expect((await world.call(['install', '--host', host, ...flags], options)).json).toMatchObject({ path, changed });
  }
  expect(world.stateFiles()).toEqual({});
});

test('the bundle alone installs a skill that stands alone, and whose bundle works', async () => {
  const world = new StandInWorld();
  const alone = world.write('../alone.cjs', fs.readFileSync(BUNDLE));
  const env = { CLAUDE_CONFIG_DIR: world.path('config') };
  const { path } = (await world.call(['claude', 'install'], { bundle: alone, env })).json;
  expect(path).toBe(world.path('config', 'skills', 'subagent-cli'));
  fs.rmSync(alone);
  const files = filesIn(path);
  const links = [...files['SKILL.md'].matchAll(/\]\(([^)#]+)/g)].map(([, link]) => link);
  expect(new Set(links)).toEqual(new Set(Object.keys(files).filter((name) => name.startsWith('references/'))));
  expect(Object.values(files).join()).not.toContain(world.root);
  const bundle = join(path, /\{CLAUDE_SKILL_DIR\}(.*?)"/.exec(files['SKILL.md'])[1]);
  expect((await world.call(['run', '--', 'hi'], { bundle })).json.result).toBe('Hello');
  expect((await world.call(['claude', 'install'], { bundle, env })).json.changed).toBe(false);
});

test("an update replaces and removes our files, also with git's line ends, and keeps the user's", async () => {
  const { world, install, path, edit } = await installed();
  const fresh = filesIn(path);
  const digest = createHash('sha256').update('old\n').digest('hex');
  for (const name of ['SKILL.md', 'references/gone.md']) edit(name, () => 'old\r\n');
  edit('references/mine.md', () => 'mine');
  edit('references/edited.md', () => 'edited');
  const outside = world.write('outside', 'old\n');
  const old = ['SKILL.md', 'references/gone.md', 'references/edited.md', '../../../outside'].map((name) => [
    name,
    [digest],
  ]);
  edit('.installed.json', (text) =>
    JSON.stringify({ format: 1, files: { ...JSON.parse(text).files, ...Object.fromEntries(old) } }),
  );
  expect((await install()).json.changed).toBe(true);
  expect(filesIn(path)).toEqual({ ...fresh, 'references/mine.md': 'mine', 'references/edited.md': 'edited' });
  expect(fs.existsSync(outside)).toBe(true);
});

test('an edited file is not overwritten, and nothing else changes either', async () => {
  const { install, path, edit } = await installed();
  edit('SKILL.md', (text) => `${text}My note\n`);
  fs.rmSync(join(path, 'references'), { recursive: true });
  const before = filesIn(path);
  expectRefusal(await install(), 'invalid_usage', /SKILL\.md did not come from `install`, or has been edited/);
  expect(filesIn(path)).toEqual(before);
});

test('another skill of that name, a link out of the folder, or a file in the way is refused', async () => {
  const { world, install, path } = await installed();
  fs.rmSync(join(path, 'references'), { recursive: true });
  fs.symlinkSync(world.folder('elsewhere'), join(path, 'references'), 'junction');
  expectRefusal(await install(), 'invalid_usage', /references/);
  expect(filesIn(world.path('elsewhere'))).toEqual({});
  fs.rmSync(path, { recursive: true });
  world.write('.agents/skills/subagent-cli/SKILL.md', 'Theirs');
  expectRefusal(await install(), 'invalid_usage', /SKILL\.md/);
  expect(filesIn(path)).toEqual({ 'SKILL.md': 'Theirs' });
  fs.renameSync(join(path, 'SKILL.md'), join(path, '.installed.json'));
  expectRefusal(await install(), 'invalid_usage', /installed\.json/);
  fs.rmSync(path, { recursive: true });
  fs.writeFileSync(path, 'A file');
  expectRefusal(await install(), 'invalid_usage', /cannot be written/);
});

test('the host must be named, and be one of the five', async () => {
  const world = new StandInWorld();
  expectRefusal(await world.cli('install'), 'invalid_usage', /--host/);
  expectRefusal(await world.cli('install', '--host', 'qwen'), 'invalid_usage', /one of codex, claude/);
});
