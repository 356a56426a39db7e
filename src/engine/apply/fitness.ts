import type { Failure } from '../../model/failure.js';
import { isFinished } from '../../model/task.js';
import type { Workspace } from '../../store/workspaces.js';
import type { Objects } from '../../workspace/objects.js';
import { stillMarked } from '../rebase.js';
import { finishing, followedUp, obstacleAmong, rejectedEdits } from '../vouching.js';

/** Why these must not land. A follow-up may have come since the group's last task, or since the caller looked. */
export async function unfitAmong(
  objects: Objects,
  workspaces: Workspace[],
  isForced = false,
): Promise<Failure | undefined> {
  for (const workspace of workspaces) {
    const marked = stillMarked(workspace)?.join(', ');
    const obstacle = obstacleAmong(await followedUp(workspace.key));
    if (obstacle && !(isForced && isFinished(obstacle.state))) {
      const detail = `The follow-up ${obstacle.name ?? obstacle.key} has not completed, and shares a worktree that would land`;
      return { cause: 'conflict', detail, action: `${finishing(obstacle)} && {again}` };
    }
    const rejected = isForced ? undefined : await rejectedEdits(workspace, objects);
    if (rejected) return { ...rejected, action: `${rejected.action} && {again}` };
    if (marked) {
      const action = `subagent-cli send ${workspace.key} -- "Resolve the conflicts" && {again}`;
      return { cause: 'conflict', detail: `Conflict markers are left in ${marked}`, action };
    }
  }
  return undefined;
}
