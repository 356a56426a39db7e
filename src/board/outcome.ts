// What a task's reply means for its item.

import { report } from '../api/report.js';
import type { SeveralReply, TaskReply } from '../api/response.js';
import type { Selection } from '../api/select.js';
import { isWithin } from '../model/path.js';
import { findSecrets, mask } from '../model/secrets.js';
import { cut, oneLine } from '../model/text.js';
import type { PastRun, Run } from '../store/ledgers.js';
import type { Entry } from './entries.js';
import type { Report } from './source.js';

export type Reply = Partial<TaskReply & SeveralReply> & Pick<TaskReply, 'status'>;

const MAY_PASS = ['auth', 'network', 'usage_limit', 'billing', 'rate_limit'];
const [SUMMARY_CHARS, GROUP_CHARS] = [2000, 200_000];

export async function replyOf(selection: Selection, withoutAnswers: boolean): Promise<Reply> {
  const maxChars = selection.isOneTask || withoutAnswers ? undefined : GROUP_CHARS;
  return (await report(selection, { withoutAnswers, maxChars })).reply as Reply;
}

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

export function reportOf({ name, root, config }: Entry, run: Run, reply: Reply): Report {
  // A task's name is known only in the project where it was given.
  const id = run.root === root && isWithin(root, config.cwd ?? root) ? run.id : (run.key ?? run.id);
  const { ignored = [] } = run;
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
    heading: `${name}: ${ok || status !== 'completed' ? status : 'not applied'}${error ? ` (${cause ?? error})` : ''}`,
    text: mask([detail, action, answers].filter(Boolean).join('\n\n'), findSecrets(process.env)),
    notes: notes.filter((note) => typeof note === 'string'),
  };
}

export function pastRunOf({ ref, title, url, id, key, file, reopened }: Run, reply: Reply, { text }: Report): PastRun {
  const summary = cut(text, SUMMARY_CHARS);
  return { ref, title, url, id, key, file, reopened, status: statusOf(reply), at: Date.now(), summary };
}
