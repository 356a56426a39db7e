// The job for a task's next attempt. It holds nothing from the environment, and no path that a worker would use.
import { hostname } from 'node:os';
import { relative, sep } from 'node:path';
import { paragraphs } from '../../adapters/arguments.js';
import { StepFailure } from '../../model/failure.js';
import { newKey } from '../../model/id.js';
import type { Demand } from '../../model/lending.js';
import { defined, without } from '../../model/merge.js';
import { WORK_OPTIONS } from '../../model/options.js';
import { fenced } from '../../model/review-prompt.js';
import { nextRequest, type SessionStart, type Task } from '../../model/task.js';
import { cut, fingerprint } from '../../model/text.js';
import type { Worktree } from '../../model/worktree.js';
import { bestEffort } from '../../os/files.js';
import { type Job, lineOf } from '../../queue/protocol.js';
import { fitting, type Presence } from '../../queue/roster.js';
import { readThread } from '../../store/threads.js';
import { Objects } from '../../workspace/objects.js';
import { excludesOf, treesOf } from '../../workspace/packs.js';
import { inputFor } from '../input.js';
import { answerOf, promptOf } from '../prompt.js';
import { reviewInput } from '../review-input.js';
import { NO_SESSION, sessionFor } from '../session.js';
import { findTask } from '../team/conversation.js';
import { errandOf } from '../team/errand.js';
import { prepareWorkspace } from '../worktree.js';

const RECAP_CHARS = 50_000;
const NOT_SENT = [
  ...Object.keys(WORK_OPTIONS),
  'files',
  'add_dir',
  'persona',
  'on_limit',
  'resume',
  'session_id',
  'fork_session',
];

export interface Order {
  job: Job;
  /** The queue that it waits in, and the worker if that is one's own. */
  line: string;
  pinned?: string;
  work: string;
  warning?: string;
}

export async function orderFor(task: Task, demand: Demand, workers: Presence[]): Promise<Order> {
  const [worktree, request, isReview] = [task.worktree as Worktree, nextRequest(task), task.gate === 'review'];
  const { start, work } = await prepareWorkspace(task, worktree);
  const wanted = task.gate ? undefined : await sessionFor(task, false);
  if (wanted === 'missing') throw new StepFailure(NO_SESSION);
  // A check goes where the folder is set up already.
  const home = isReview
    ? undefined
    : (wanted?.home ?? task.attempts.findLast(({ step }) => step !== 'review')?.worker?.home);
  const pinned = fitting(workers, demand).find((worker) => worker.home === home)?.life;
  const isSessionGone = wanted?.home !== undefined && !pinned;
  const session = isSessionGone ? undefined : wanted;
  const objects = await Objects.of(worktree.common_dir);
  const [[startTree = '', workTree = ''], excludes] = await Promise.all([
    treesOf(objects, [start, work]),
    excludesOf(objects),
  ]);
  const within = (path: string): string => relative(worktree.root, path).replaceAll(sep, '/');
  const { verify, setup, timeout, idle_timeout } = task.request.options;
  const spent = task.attempts.slice(task.resumed_after).reduce((sum, { duration_ms }) => sum + duration_ms, 0);
  const job: Job = {
    id: `${task.key}-${newKey()}`,
    group: task.group,
    project: fingerprint(hostname() + worktree.common_dir),
    seat: `${worktree.key}-${fingerprint(`${isReview} ${task.team?.member}`).slice(-6)}`,
    agent: request.agent,
    options: defined({
      ...without(request.options, NOT_SENT),
      ...sessionOptions(session),
      ...(!isReview && { verify, setup }),
      access: request.access,
      timeout: timeout && Math.max(1, timeout - spent),
      idle_timeout,
    }),
    instructions: request.instructions,
    step: task.gate === 'verify' ? 'verify' : undefined,
    prompt: isReview
      ? await reviewInput(task, request)
      : task.gate
        ? 'Verify'
        : turnInput(task, session, isSessionGone),
    item: task.item,
    cwd: within(request.cwd),
    add_dir: request.options.add_dir?.map(within) ?? [],
    setup: isReview ? undefined : worktree.setup,
    is_foreign: worktree.is_remote,
    excludes,
    trees: { start: startTree, work: workTree },
  };
  const warning = isSessionGone ? 'The worker that had its session is gone, so it went on in a new one' : undefined;
  return { job, line: pinned ?? lineOf(demand), pinned, work, warning };
}

function sessionOptions(
  session: SessionStart | undefined,
): Pick<Job['options'], 'session_id' | 'resume' | 'fork_session'> {
  if (session?.mode === 'new') return { session_id: session.id };
  return { resume: session?.id, fork_session: session?.mode === 'fork' || undefined };
}

function turnInput(task: Task, session: SessionStart | undefined, isSessionGone: boolean): string {
  const input = inputFor(task, task.request.options.files ?? [], session, task.team && errandOf(task, session));
  if (!isSessionGone || task.team || !task.follows) return input;
  const thread = readThread(task.follows.thread);
  const earlier = [...new Set(thread.slice(0, thread.indexOf(task.key)))].flatMap((key) => findTask(key) ?? []);
  const quoted = (text: string | undefined): string => fenced(cut(text ?? '', RECAP_CHARS));
  const turns = earlier.map(
    (one) =>
      `You were told:\n${quoted(bestEffort(() => promptOf(one)))}\nYou answered:\n${quoted(bestEffort(() => answerOf(one)))}`,
  );
  return paragraphs('Your conversation so far.', ...turns, 'Now this is new.', input) ?? '';
}
