import { patchOf } from '../engine/patch.js';
import { checkNotStranded } from '../engine/stranded.js';
import { messageOf } from '../model/error.js';
import type { Task } from '../model/task.js';
import { oneLine } from '../model/text.js';
import { maskerFor } from '../store/signatures.js';
import { readTask } from '../store/tasks.js';
import type { Filled } from './fill.js';

/** The reply with the task's patch, or with the reason why there is none or it is not whole. */
export async function withDiff({ reply, ...filled }: Filled, task: Task): Promise<Filled> {
  const warned = (warning: string | undefined, diff?: string): Filled => ({
    ...filled,
    reply: { ...reply, diff, warnings: warning ? [...(reply.warnings ?? []), warning] : reply.warnings },
  });
  try {
    if (task.attempts.length > (readTask(task.key)?.attempts.length ?? 0))
      return warned('Its supervisor ended before the diff was recorded. A `wait` from outside any sandbox records it');
    if (task.worktree) await checkNotStranded(task.worktree);
    const patch = await patchOf(task, { binary: true });
    if (!patch)
      return warned(
        task.request.access === 'read' ? undefined : 'There is no diff outside git, or before a turn has ended',
      );
    const diff = maskerFor(task).mask(patch.text);
    const gap =
      patch.missing.length > 0 &&
      `The diff leaves out files that were too large or too many: ${oneLine(patch.missing.join(', '), 300)}`;
    const isAltered = diff !== patch.text || diff.includes('\ufffd');
    return warned(
      gap ||
        (isAltered ? 'The diff has a masked credential or text that is not UTF-8, so git cannot apply it' : undefined),
      diff,
    );
  } catch (error) {
    return warned(`There is no diff, as git failed: ${oneLine(messageOf(error), 300)}`);
  }
}
