import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TeamWorld } from '../support/team-world.js';
import { eventually, UP } from '../support/world.js';

const FAULTS = join(import.meta.dirname, '../support/faults.cjs');
const STRIDE = Number(process.env.STRIDE ?? 13);

test('a supervisor that is killed at any step delivers each message once after a resume', {
  timeout: 900_000,
}, async () => {
  for (let step = 5; ; step += STRIDE) {
    const world = new TeamWorld({ lead: ['@ann a\n@bob b', 'Done'], ann: ['Did a'], bob: ['Did b'] });
    const FAULT_NOTE = world.path('fault');
    const fault = { FAULT_IN: '__supervise', FAULT_KIND: 'kill', FAULT_NOTE, FAULT_STEP: String(step) };
    const env = { NODE_OPTIONS: `--require "${FAULTS}"`, ...fault };
    let { json } = await world.call(['run', '--task-id', 'team', ...world.flags, '--', 'Go'], { env });
    if (json.status !== 'completed') json = await world.json('resume', 'team', '--wait');
    expect(json, `step ${step}`).toMatchObject({ status: 'completed', result: 'Done', counts: { completed: 3 } });
    expect(world.turns(), `step ${step}`).toEqual({ lead: 2, ann: 1, bob: 1 });
    expect(world.prompts('lead')[1]).toMatch(/Did a.*Did b/s);
    expect([(await world.json('usage')).usage.cost_usd, await world.json('status', '--all')]).toMatchObject([
      0.0024,
      { length: 3 },
    ]);
    if (lstatSync(FAULT_NOTE, { throwIfNoEntry: false })) continue;
    expect(step).toBeGreaterThan(60);
    break;
  }
});

test('a member outlives the supervisor, and a chat that is resumed finishes the turn', async () => {
  const world = new TeamWorld({ lead: ['@ann a', 'Done'], ann: [[UP, { until: 'ann-go' }, { answer: 'Did a' }]] });
  const { pid } = (await world.team('--bg')).json;
  await world.reached('up');
  process.kill(pid, 'SIGKILL');
  await eventually(async () => expect((await world.json('status', 'team')).counts).toEqual({ held: 1, running: 1 }));
  world.go('ann');
  expect(await world.cli('wait', 'team')).toMatchObject({ code: 3, json: { status: 'held' } });
  const { code, stdout } = await world.start(['chat', '--resume', 'team'], { input: '' }).done;
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/> The goal\nlead → ann: a\n\[ann\] Did a\n\[lead\] Done\n/),
  ]);
  expect(world.turns()).toEqual({ lead: 2, ann: 1 });
});
