import type { Failure } from '../../model/failure.js';
import { isFinished } from '../../model/task.js';
import type { Workspace } from '../../store/workspaces.js';
import type { Objects } from '../../workspace/objects.js';
import { stillMarked } from '../rebase.js';
import { looseEdits } from '../team/loose-edits.js';
import { finishing, followedUp, obstacleAmong } from '../vouching.js';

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
      const detail = `The follow-up ${obstacle.name ?? obstacle.key} had not completed when the worktree that it shares was to land`;
      return { cause: 'conflict', detail, action: `${finishing(obstacle)} && {again}` };
    }
    const loose = isForced ? undefined : await looseEdits(workspace, objects);
    if (loose) return { ...loose, action: `${loose.action} && {again}` };
    if (marked) {
      const action = `subagent-cli send ${workspace.key} -- "Resolve the conflicts" && {again}`;
      return { cause: 'conflict', detail: `Conflict markers are left in ${marked}`, action };
    }
  }
  return undefined;
}
