// What a task's reply means for its item.
import type { SeveralReply, TaskReply } from '../api/response.js';
import { oneLine } from '../model/text.js';
import type { Run } from '../store/ledgers.js';
import type { Report } from './source.js';

export type Reply = Partial<TaskReply & SeveralReply> & Pick<TaskReply, 'status'>;

const MAY_PASS = ['auth', 'network', 'usage_limit', 'billing', 'rate_limit'];

/** Of a group that has no trouble of its own, that of its first task that has some. */
export function troubleOf(reply: Reply): Reply {
  return (!reply.error && reply.tasks?.find(({ status, from }) => status !== 'completed' && !from)) || reply;
}

export function isSuccess({ status, applied }: Reply): boolean {
  return status === 'completed' && applied !== false;
}

/** Work that has completed and did not land is a failure for its item. */
export function statusOf(reply: Reply): Reply['status'] {
  return reply.status === 'completed' && !isSuccess(reply) ? 'failed' : reply.status;
}

/** `cut off`: its processes were killed. `setback`: it may work later as it is. */
export function fateOf(reply: Reply): 'under way' | 'awaits approval' | 'cut off' | 'setback' | 'ended' {
  const { held_for, error, cause = '' } = troubleOf(reply);
  if (reply.status === 'running' || reply.status === 'queued' || held_for === 'limit_reset') return 'under way';
  if (held_for === 'approval') return 'awaits approval';
  if (reply.status === 'completed' || reply.status === 'cancelled') return 'ended';
  if (held_for === 'resume' || error === 'lost') return 'cut off';
  return held_for === 'agent' || MAY_PASS.includes(cause) ? 'setback' : 'ended';
}

export function reportOf(entry: string, { id, ignored = [] }: Run, reply: Reply): Report {
  const ok = isSuccess(reply);
  const { cause, error, detail, action } = ok ? ({} as Reply) : troubleOf(reply);
  const { status, result, tasks = [], changed_files = [], applied, pr_url } = reply;
  const apart = [reply, ...tasks].find(
    ({ workspace, worker, changed_files }) => (workspace || worker) && changed_files?.length,
  );
  const taking = apart?.branch
    ? `To take it: subagent-cli result ${id} --diff`
    : `To land it: subagent-cli apply ${id}`;
  const answers =
    result ?? tasks.flatMap((task) => (task.result ? `${task.item ?? task.agent}: ${task.result}` : [])).join('\n\n');
  const notes = [
    pr_url,
    changed_files.length > 0 && `Changed: ${oneLine(JSON.stringify(changed_files), 2000)}`,
    ok && apart && !applied && !pr_url && !apart.pr_url && taking,
    ignored.length > 0 && `Ignored, as an item cannot set them: ${ignored.join(', ')}`,
  ];
  return {
    ok,
    heading: `${entry}: ${ok || status !== 'completed' ? status : 'not applied'}${error ? ` (${cause ?? error})` : ''}`,
    text: [detail, action, answers].filter(Boolean).join('\n\n'),
    notes: notes.filter((note) => typeof note === 'string'),
  };
}
