// One job on a worker, from its trees to its change.
import { setTimeout as sleep } from 'node:timers/promises';
import { attend } from '../api/attend.js';
import { findTask } from '../engine/team/conversation.js';
import { isWider } from '../model/access.js';
import { messageOf, SubagentError } from '../model/error.js';
import { type Failure, StepFailure } from '../model/failure.js';
import { findSecrets, mask } from '../model/secrets.js';
import type { Task } from '../model/task.js';
import { oneLine } from '../model/text.js';
import { wroteIgnored } from '../model/worktree.js';
import { monotonicNow } from '../os/clock.js';
import { download } from '../queue/blobs.js';
import type { Link } from '../queue/link.js';
import { type Job, packName, type Run } from '../queue/protocol.js';
import { clearMark } from '../store/marks.js';
import { readWorkspace, type Workspace } from '../store/workspaces.js';
import { packOf, treesOf } from '../workspace/packs.js';
import { borrow, checkJob, type Offer } from './borrow.js';
import { depotFor, ignoreAsSubmitter } from './depot.js';
import type { Outbox } from './outbox.js';
import { redact } from './redact.js';
import { Relay } from './relay.js';
import { takeSeat } from './seats.js';

const PACK_PATIENCE_MS = 300_000;

/** Another worker may well succeed where this one has lost the job. */
function lost(detail: string): Failure {
  return { cause: 'lost', detail, transient: true };
}

/** Leaves the outcome in the outbox, whatever it is. */
export async function runErrand(link: Link, job: Job, offer: Offer, outbox: Outbox): Promise<void> {
  const { progress, stopping } = outbox;
  try {
    checkJob(job, offer);
    const objects = await depotFor(job, (haves) => fetchPack(link, job, haves, outbox), stopping.signal);
    ignoreAsSubmitter(objects, job);
    const seat = await takeSeat(job, objects);
    stopping.signal.throwIfAborted();
    const [key, relay] = [await borrow(job, seat, offer), new Relay(outbox)];
    const onRound = async ([seen]: { task: Task }[]): Promise<void> => {
      if (seen) await relay.catchUp(seen.task);
      outbox.bell.ring();
    };
    await attend([key], { cancelSignal: stopping.signal, onRound, watchOutput: true });
    const task = findTask(key) as Task;
    clearMark(task.project, 'unread', key);
    const ended = await relay.catchUp(task);
    if (!ended) throw new StepFailure(failureOf(task));
    const [left = ''] = await treesOf(objects, [(readWorkspace(seat.worktree.key) as Workspace).work]);
    const isDropped =
      ended.outcome.phase === 'cancelled'
        ? !stopping.signal.aborted
        : ended.outcome.phase === 'failed' && ended.outcome.failure.cause === 'lost';
    if (isDropped) throw new StepFailure(lost('Its agent was stopped there'));
    // A reader has changed nothing, whatever its setup has left.
    const hasChange = left !== job.trees.work && job.options.access !== 'read';
    const { tree, files } = hasChange ? await redact(objects, task, [job.trees.work, left]) : { tree: left, files: [] };
    outbox.pack = hasChange ? await packOf(objects, [tree], [job.trees.work]) : undefined;
    outbox.folder = seat.worktree.path;
    const warnings = [
      ...(ended.warnings ?? []),
      files.length > 0 && `A credential of the worker is masked in ${oneLine(JSON.stringify(files), 300)}`,
      wroteIgnored([ended]) && `They stay for seven days on that worker, in ${seat.worktree.path}`,
      isWider(job.options.access, task.request.access) &&
        `The worker's profile gives it only ${task.request.access} access`,
    ].filter((warning) => warning !== false);
    Object.assign(progress.runs.at(-1) as Run, { ended: { ...ended, warnings } });
    progress.tree = hasChange ? tree : job.trees.work;
  } catch (error) {
    const failure = failureFrom(error);
    progress.haves = undefined;
    progress.failure = { ...failure, detail: oneLine(mask(failure.detail, findSecrets(process.env)), 1500) };
  }
  await outbox.flush();
}

function failureFrom(error: unknown): Failure {
  if (error instanceof StepFailure) return error.failure;
  if (!(error instanceof SubagentError)) return { cause: 'setup', detail: messageOf(error) };
  // Only the worker knows its agents, so an option that one cannot honour is refused here, and not at the start.
  const cause = error.error === 'unsupported' || error.error === 'invalid_usage' ? 'incompatible' : 'setup';
  return { cause, detail: error.detail, action: `${error.action}; then: {resume}` };
}

function failureOf({ state }: Task): Failure {
  if (state.phase === 'failed') return state.failure;
  return lost(state.phase === 'held' ? state.detail : 'It was cancelled there');
}

async function fetchPack(
  link: Link,
  { trees: { start, work } }: Job,
  haves: string[],
  outbox: Outbox,
): Promise<Buffer> {
  outbox.progress.haves = haves;
  outbox.bell.ring();
  for (
    let [pause, end] = [5, monotonicNow() + PACK_PATIENCE_MS];
    monotonicNow() < end;
    pause = Math.min(1.2 * pause, 500)
  ) {
    const pack = await download(link, packName([work, start], haves));
    if (pack) {
      outbox.progress.haves = undefined;
      return pack;
    }
    await sleep(pause, undefined, outbox.stopping);
  }
  throw new StepFailure(lost("The submitter did not send the project's files"));
}
