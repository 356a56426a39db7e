import { type Change, holdForResume } from '../model/transition.js';
import type { Delivery } from './deliver.js';
import type { Found, PlacedHook } from './in-force.js';

/**
 * What takes the place of a task's start, if its `before` hooks do not all agree. A hook that gives no answer must
 * neither let the task through nor decide its outcome, so the task is held.
 */
export async function vetoOf(
  { hooks, lapsedIn }: Found,
  ask: (placed: PlacedHook) => Promise<Delivery>,
): Promise<Change | undefined> {
  if (lapsedIn)
    return holdForResume(
      `The config with the \`before\` hook of ${lapsedIn} has changed or is gone, and needs a new \`trust\` there`,
    );
  for (const placed of hooks) {
    const delivery = await ask(placed);
    if (delivery.kind === 'broken') return holdForResume(`A \`before\` hook gave no answer. ${delivery.detail}`);
    if (delivery.kind !== 'refused') continue;
    const detail = `A \`before\` hook refused it. ${delivery.detail}`;
    const action = 'If the hook would now allow it: {resume}';
    return { type: 'fail', failure: { cause: 'permission', detail, action }, at: Date.now() };
  }
  return undefined;
}
