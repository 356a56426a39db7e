// The bridge by itself, with `opencode acp` as the agent.
import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runBridge } from '../support/acp.js';
import { httpError, say } from '../support/model-server.mjs';
import { sent } from '../support/real-suite.js';
import { drivers, RealWorld } from '../support/real-world.js';

const { read, write, shell } = drivers.opencode;

async function setUp(replies) {
  const world = new RealWorld('opencode');
  const model = await world.model(replies);
  world.write('../home/.config/opencode/opencode.json', {
    permission: { '*': 'ask' },
    experimental: { continue_loop_on_deny: true },
    agent: { title: { disable: true } },
  });
  return { world, model, run: (spec, prompt) => runBridge(world, { command: ['opencode', 'acp'], ...spec }, prompt) };
}

test('answers with the text after the last call, then resumes and forks without the history', async () => {
  const { model, run } = await setUp([{ ...write('a', 'x'), content: 'Let me see.' }, say('Done.'), say('A zebra.')]);
  const first = await run({}, 'Remember the zebra');
  expect(first).toMatchObject({ code: 0, phase: 'completed', reading: { final: { answer: 'Done.' }, toolTurns: 1 } });
  expect(first.reading.usage.output_tokens).toBeGreaterThan(0);
  const id = first.reading.started.session_id;
  for (const mode of ['resume', 'fork']) {
    const { reading } = await run({ session: { id, mode }, model: 'mock/gpt-5' }, 'Which animal?');
    expect([reading.final.answer, reading.toolTurns, reading.started.session_id === id]).toEqual([
      'A zebra.',
      0,
      mode === 'resume',
    ]);
    expect([model.requests.at(-1).model, sent(model.requests.at(-1))]).toEqual([
      'gpt-5',
      expect.stringMatching(/the zebra.*Which animal/),
    ]);
  }
});

test.each([
  ['read', [], [], 8],
  ['edit', ['inside', 'tested'], [], 5],
  ['full', ['inside', 'tested'], ['chained', 'linked', 'written'], 0],
])('answers permission requests from %s', async (access, inside, outside, denials) => {
  const { world, run } = await setUp([]);
  symlinkSync(world.outside, join(world.cwd, 'link'));
  world.repository({ 'test.sh': 'touch tested' });
  const added = world.folder('added');
  const model = await world.model([
    read(join(world.cwd, 'README.md')),
    ...['inside', 'link/linked', '../outside/written', '.git/x', '../added/a'].map((name) =>
      write(join(world.cwd, name), 'x'),
    ),
    ...['sh test.sh --quick', 'sh test.sh && touch ../outside/chained', 'ls'].map(shell),
    say('Done.'),
  ]);
  const { phase, reading } = await run({ access, writable: [world.cwd, added], allow_command: ['sh test.sh'] });
  expect([phase, reading.denied.length, sent(model.requests[1]).includes('A project')]).toEqual([
    'completed',
    denials,
    true,
  ]);
  expect([world.git('status', '--porcelain').match(/\w+/g) ?? [], readdirSync(world.outside)]).toEqual([
    inside,
    outside,
  ]);
  expect(readdirSync(added)).toEqual(access === 'read' ? [] : ['a']);
});

test.each([
  ['auth', {}],
  ['model', { model: 'mock/nonesuch' }],
  ['session', { session: { id: `ses_${'0'.repeat(26)}`, mode: 'resume' } }],
])('fails with the cause %s', async (cause, spec) => {
  const { run } = await setUp([httpError(401, 'Incorrect API key provided', 'authentication_error')]);
  expect(await run(spec)).toMatchObject({ code: 1, failure: { cause } });
});
