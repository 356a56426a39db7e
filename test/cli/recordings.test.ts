import { expect, test } from 'vitest';
import { recordings } from '../support/recordings.js';
import { HANG, StandInWorld } from '../support/world.js';

/** These are stopped only after five minutes, as the watchdog's tests show, so here the CLI gives up instead. */
const isOutage = ({ cause }) => cause === 'server' || cause === 'rate_limit';

test.each(recordings)(
  '$name gets its verdict',
  async ({ cli, stdout, stderr, exit_code, never_exited, expect: verdict }) => {
    const steps = [
      { silent: true },
      ...stderr.map((line) => ({ stderr: line })),
      ...stdout.map((line) => ({ line })),
      never_exited && !isOutage(verdict) ? HANG : { exit: exit_code ?? 1 },
    ];
    const { code, json } = await new StandInWorld().run('t', steps, '--agent', cli);
    expect(json).toMatchObject(verdict);
    expect(code).toBe(verdict.status === 'completed' ? 0 : 1);
    expect([json.detail, json.action].map(Boolean)).toEqual([code === 1, code === 1]);
  },
);
