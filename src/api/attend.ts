import { awaitTasks } from '../engine/await-tasks.js';
import type { Attendance } from './accepted.js';

export async function attend(keys: string[], { signal, cancelSignal, onRound }: Attendance): Promise<void> {
  const either = AbortSignal.any([signal, cancelSignal].filter((given) => given !== undefined));
  await awaitTasks(keys, { withApply: true }, { signal: either, onRound });
  if (cancelSignal?.aborted) await (await import('../engine/cancel.js')).cancelTasks(keys);
}
