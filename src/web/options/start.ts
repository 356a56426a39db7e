import type { SeveralReply, TaskReply } from '../../api/response.js';
import { change } from '../api/request.js';
import { navigate, taskLink } from '../state/route.js';

/** The id in the reply may be a name or a group's. The task's page finds the key, and moves on to it. */
export async function startAndShow(path: string, body: object): Promise<void> {
  const reply = await change<TaskReply | SeveralReply>('POST', path, body);
  navigate(taskLink('task_id' in reply ? reply.task_id : (reply.group_id ?? '')));
}
