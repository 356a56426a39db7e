import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { say } from '../support/model-server.mjs';
import { drivers, RealWorld } from '../support/real-world.js';
import { TeamWorld } from '../support/team-world.js';
import { BUNDLE, eventually, HANG } from '../support/world.js';

test('Codex leads Claude Code and Gemini, who review each other', async () => {
  const world = new RealWorld('codex', 'claude', 'gemini');
  // By member and by what it has been told, the model's replies in order.
  const scripts = {
    'codex Add a sum': [say('Splitting it.\n@claude write sum.js\n@gemini write sum.md')],
    'codex replies:': [say('Both are written and reviewed.')],
    'claude write sum.js': [
      drivers.claude.write(join(world.cwd, 'sum.js'), 'sum = 1;\n'),
      say('@gemini review sum.js'),
    ],
    'gemini write sum.md': [drivers.gemini.write(join(world.cwd, 'sum.md'), '# Sum\n'), say('@claude review sum.md')],
    'claude review sum.md': [say('sum.md is right.')],
    'gemini review sum.js': [say('sum.js is right.')],
    'claude sum.js is right': [say('sum.js is written, and gemini agrees.')],
    'gemini sum.md is right': [say('sum.md is written, and claude agrees.')],
  };
  const heard = { codex: [], claude: [], gemini: [] };
  await world.model((request) => {
    const text = JSON.stringify(request.messages);
    const [, name] = /You are (\w+), in a team/.exec(text);
    heard[name].push(text);
    const isDue = (cue) => cue.startsWith(name) && scripts[cue].length > 0 && text.includes(cue.replace(/^\w+ /, ''));
    return scripts[Object.keys(scripts).find(isDue)].shift();
  });
  const { code, json } = await world.cli('run', '--agent', 'codex', '--team', 'claude,gemini', '--', 'Add a sum');
  expect(json).toMatchObject({
    result: 'Both are written and reviewed.',
    hops: 4,
    changed_files: ['sum.js', 'sum.md'],
  });
  expect([code, json.counts]).toEqual([0, { completed: 5 }]);
  // The last request of each holds all that went before, so each had one session.
  expect(heard.codex.at(-1)).toMatch(/Add a sum.*Splitting it.*gemini agrees.*claude agrees/);
  expect(heard.claude.at(-1)).toMatch(/write sum.js(?=.*review sum.md).*gemini replies.*sum.js is right/);
  expect(heard.gemini.at(-1)).toMatch(/write sum.md(?=.*review sum.js).*claude replies.*sum.md is right/);
  expect(new Set(json.tasks.map(({ session_id }) => session_id)).size).toBe(3);
});

test('a chat in a terminal', async () => {
  const world = new TeamWorld({
    lead: ['On it.\n@ann check', '\x1b]2;owned\x07\x1b[2JAll good', 'Pasted', 'Pasted again'],
    ann: [[{ until: 'ann-go' }, { answer: 'Checked' }], [HANG]],
  });
  const env = { ...world.env, LANG: 'C.UTF-8' };
  const tmux = (...args) =>
    execFileSync('tmux', ['-S', world.path('tmux'), ...args], { env, cwd: world.cwd, encoding: 'utf8' });
  const shows = (pattern) => eventually(() => expect(tmux('capture-pane', '-p').trimEnd()).toMatch(pattern));
  const open = (...flags) =>
    tmux('send-keys', `clear; '${process.execPath}' '${BUNDLE}' chat ${flags.join(' ')}`, 'Enter');
  tmux('new-session', '-d', '-x', '100', '-y', '40', 'sh');
  onTestFinished(() => tmux('kill-server'));
  open(...world.flags, '--task-id', 'c');
  await shows(/You\(lead\)>$/);
  tmux('send-keys', 'Hello', 'Enter');
  await shows(/> Hello\n\[lead\] On it.\nlead → ann: check\n… ann 0:0[1-9]$/);
  tmux('send-keys', '/status', 'Enter', 'half typed');
  await shows(/lead +waiting for replies .* 1 to ann\nann +working .*\n… ann 0:\d\d half typed$/);
  world.go('ann');
  await shows(/\[ann\] Checked\n\[lead\] All good\nYou\(lead\)> half typed$/);
  expect(tmux('display-message', '-p', '#{pane_title}')).not.toMatch('owned');
  tmux('send-keys', 'C-c', '@ann slowly', 'Enter');
  await shows(/> @ann slowly\n… ann 0:\d\d$/);
  tmux('send-keys', 'C-c');
  await shows(/\[ann\] cancelled\nYou\(lead\)>$/);
  tmux('set-buffer', 'one\ntwo', ';', 'paste-buffer', '-p', ';', 'send-keys', 'Enter');
  await shows(/\[lead\] Pasted\nYou\(lead\)>$/);
  tmux('send-keys', 'Up');
  await shows(/Pasted\nYou\(lead\)> one\n\| two$/);
  tmux('send-keys', '!', 'Enter');
  await shows(/\[lead\] Pasted again\nYou\(lead\)>$/);
  expect(world.prompts('lead').slice(2)).toEqual(['one\ntwo', 'one\ntwo!']);
  tmux('send-keys', 'exit', 'Enter');
  await shows(/chat --resume c\n[#$]$/);
  open('--resume', 'c');
  await shows(/^Team.*\[lead\] Pasted again\nYou\(lead\)>$/s);
  tmux('send-keys', 'C-p');
  await shows(/You\(lead\)> one\n\| two!$/);
  tmux('send-keys', 'C-p', 'C-p', 'C-p');
  await shows(/You\(lead\)> Hello$/);
});
