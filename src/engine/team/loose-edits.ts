// A team completes although a message has not, and what that one wrote is still in the worktree that they share.
import type { Failure } from '../../model/failure.js';
import { envFlags } from '../../model/request.js';
import { type Attempt, changedFilesOf, isFinished, type Task } from '../../model/task.js';
import { isMessage, treeOf } from '../../model/team.js';
import type { Workspace } from '../../store/workspaces.js';
import { decode } from '../../workspace/git.js';
import type { Objects } from '../../workspace/objects.js';
import { endOf, isTurnedDown } from '../vouching.js';
import { findTask, goalsOf } from './conversation.js';

/** Tells of such edits, unless their files have been changed since or something later has vouched for them. */
export async function looseEdits(workspace: Workspace, objects: Objects): Promise<Failure | undefined> {
  const first = findTask(workspace.key);
  const tasks = first?.team ? [...goalsOf(first)].flatMap((goal) => treeOf(goal, findTask)) : [];
  const broken = tasks.filter((task) => isMessage(task) && isFinished(task.state) && task.state.phase !== 'completed');
  for (const message of broken) {
    const [end, files = []] = [endOf(message), changedFilesOf(message)];
    if (!end || files.length === 0 || tasks.some((task) => vouchesFor(task, message))) continue;
    const touched = new Set((await objects.changedPaths(end, workspace.work)).map(decode));
    const left = files.filter((file) => !touched.has(file));
    // A change to one file may mend what a gate has turned down. After a turn that broke off, each may be half written.
    if (isTurnedDown(message) ? left.length === files.length : left.length > 0) return failureOf(message);
  }
  return undefined;
}

/** What a gate has turned down needs that gate. What was cut short needs any, or its author's next turn. */
function vouchesFor(task: Task, message: Task): boolean {
  const last = message.attempts.at(-1) as Attempt;
  const counts = ({ step }: Attempt): boolean =>
    isTurnedDown(message)
      ? step === last.step
      : step === 'verify' || step === 'review' || (!step && task.team?.member === message.team?.member);
  const isSound = task.state.phase === 'completed' || task.gate === 'publish';
  return isSound && task.attempts.some((attempt) => attempt.ended_at > last.ended_at && counts(attempt));
}

function failureOf(message: Task): Failure {
  const { key, team, request, attempts } = message;
  const [cause, what, remedy] = isTurnedDown(message)
    ? ([attempts.at(-1)?.step === 'verify' ? 'verify' : 'review', 'did not pass its own gate', 'Mend'] as const)
    : (['conflict', 'are from a turn that did not complete', 'Finish'] as const);
  return {
    cause,
    detail: `The edits of ${team?.member} ${what}, and are still in the team's work`,
    action: `subagent-cli send ${key}${envFlags([request])} -- "${remedy} your edits, or take them back"`,
  };
}
