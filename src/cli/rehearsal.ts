import { saveCodeCache } from './code-cache.js';
import { verb as result } from './commands/result.js';
import { verb as status } from './commands/status.js';

/** After a `run`. The commands that follow it store nothing themselves, so their code is loaded or run here. */
export async function fillCodeCache({ task_id }: { task_id?: string }): Promise<void> {
  await rehearse(task_id).catch(() => {});
  saveCodeCache();
}

/** A reply that is not delivered leaves its task unread. */
async function rehearse(id: string | undefined): Promise<void> {
  await Promise.all([import('./commands/wait.js'), import('./supervise.js')]);
  if (!id) return;
  await status.act([], {}, 0);
  for (const verb of [status, result]) await verb.act([id], {}, 0);
}
