// What a team keeps from one goal to the next, and what of its work may land.
import { expect, test } from 'vitest';
import { TeamWorld } from '../support/team-world.js';
import { expectRefusal, LOGGED_OUT, verdict, writes } from '../support/world.js';

test('what `resume` has changed holds for the next goal, as does the approval of a fallback', async () => {
  const world = new TeamWorld({ lead: ['One', 'Two', 'Three', LOGGED_OUT], ann: ['Hi'] }, { ann: { approval: true } });
  await world.team('--verify', 'exit 1', '--retries', '0', '--fallback', 'ann');
  await world.cli('resume', 'team', '--verify', 'exit 0', '--model', 'better', '--wait');
  expect((await world.json('send', 'team', '--', 'More')).status).toBe('completed');
  expect(world.starts('lead')[2].args).toContain('better');
  expect([(await world.json('send', 'team', '--', 'More')).status, world.turns().ann]).toEqual(['held', 0]);
  expectRefusal(await world.cli('run', '--resume', 'lead', '--', 'x'), 'invalid_usage', /team/);
});

test("edits that a member's own reviewer has turned down land only once they are mended", async () => {
  const members = { lead: ['@ann Do it', 'Done'], ann: [writes({ a: 'wrong' }), writes({ a: 'right' })] };
  const world = new TeamWorld(members, { ann: { review: 'codex', retries: 0 } }).repository();
  world.script('Review', verdict('request_changes'), verdict('approve'));
  const { code, json } = await world.team('--apply');
  expect([code, json.cause, json.warnings, world.read('a')]).toEqual([
    1,
    'review',
    [expect.stringContaining('["a"]')],
    undefined,
  ]);
  await world.follow(json.action);
  expect(world.read('a')).toBe('right');
  await world.cli('send', 'team', '--', 'More');
  expect(world.starts('Review')).toHaveLength(2);
});

test('the edits of a member that broke off land only once it has gone on, or a gate has passed them', async () => {
  const members = {
    lead: ['@ann Do it', writes({ b: 'mended' })],
    ann: [[{ write: ['a', 'half'] }, { write: ['b', 'half'] }, { exit: 1 }], 'It is whole'],
  };
  const world = new TeamWorld(members).repository();
  const { code, json } = await world.team('--apply');
  expect([code, json.applied, world.read('a')]).toEqual([1, false, undefined]);
  expect(json.detail).toMatch(/ann are from a turn that did not complete/);
  await world.follow(json.action);
  expect(world.read('a')).toBe('half');
  const checked = new TeamWorld(members).repository();
  expect((await checked.team('--apply', '--verify', 'exit 0')).json.applied).toBe(true);
});

test('a chat goes on from another project, and under the cap that /resume has raised', async () => {
  const world = new TeamWorld({ lead: ['One', 'Two', 'Three', 'Four'], ann: [] });
  const chat = async (input, cwd, ...options) => (await world.start(['chat', ...options], { input, cwd }).done).stdout;
  const said = await chat('1\n2\n/resume --max-cost 9\n3\n', world.cwd, ...world.flags, '--max-cost', '0.0001');
  expect(said).toMatch(/One.*budget.*Two.*Three/s);
  const [{ task_id }] = await world.json('status');
  expect(await chat('4\n', world.folder('other'), '--resume', task_id)).toMatch(/\[lead\] Four\nTo go on/);
});
