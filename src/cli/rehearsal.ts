import { verb as result } from './commands/result.js';
import { verb as status } from './commands/status.js';

/** Runs the code of the commands that read. A reply that is not delivered leaves its task unread. */
export async function rehearse(id: string | undefined): Promise<void> {
  await import('./commands/wait.js');
  await status.act([], {}, 0);
  if (id) for (const verb of [status, result]) await verb.act([id], {}, 0);
}
