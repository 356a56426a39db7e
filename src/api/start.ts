import { maxParallelOf, type Setup, warningsFor } from '../config/load.js';
import { type Submission, submit } from '../engine/submit.js';
import { keyOfName } from '../store/names.js';
import { type Attendance, accepted } from './accepted.js';
import type { Job } from './draft.js';
import type { Response, SeveralReply, TaskReply } from './response.js';
import { type Selection, selectKey } from './select.js';

/** Submits a job that has been checked, and answers at once or with its outcome. */
export async function start(
  job: Job & Pick<Submission, 'project'>,
  setup: Setup,
  { bg, max_chars }: { bg?: boolean; max_chars?: number },
  attendance: Attendance,
): Promise<Response<TaskReply | SeveralReply>> {
  const queued = job.drafts.filter(({ chain }) => chain[0]?.options.queue);
  const handOver = queued.length > 0 ? await (await import('./queue.js')).admitToQueues(queued) : undefined;
  const ignored = await warningsFor(setup, job.drafts);
  attendance.onWait?.({ ownsWork: true });
  const { selection, previous } = await submitOnce({ ...job, maxParallel: maxParallelOf(setup), handOver });
  // A script may attach at once.
  const isInScreen = (_: string, index: number): boolean => job.drafts[index]?.chain[0]?.options.isolation === 'screen';
  for (const key of bg ? selection.keys.filter(isInScreen) : [])
    await (await import('../launchers/screen.js')).untilShown(key);
  const response = await accepted(selection, bg === true, max_chars, attendance);
  const warnings = [...ignored, ...(response.reply.warnings ?? [])];
  return {
    ...response,
    reply: { ...response.reply, warnings: warnings.length > 0 ? warnings : undefined, previous_task_id: previous },
  };
}

async function submitOnce(submission: Submission): Promise<{ selection: Selection; previous?: string }> {
  const { project, name, drafts, isGroup } = submission;
  const names = [name, ...drafts.map((draft) => draft.name)].filter((given) => given !== undefined);
  const keys = new Map(names.map((given) => [given, keyOfName(project, given)]));
  const isAnyTaken = keys.values().some(Boolean);
  const repeated = isAnyTaken && (await (await import('./repeated.js')).findRepeated(submission, keys));
  if (repeated) return { selection: repeated };
  const group = await submit(submission, keys);
  if (!group) return submitOnce(submission);
  const previous = name === undefined ? undefined : keys.get(name);
  const selection = { project, keys: group.tasks, group: isGroup ? group : undefined, isOneTask: !isGroup };
  return { selection, previous: selectKey(project, previous) && previous };
}
