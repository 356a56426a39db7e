import { loadSetup, maxParallelOf } from '../config/load.js';
import { SubagentError } from '../model/error.js';
import { without } from '../model/merge.js';
import type { SendOptions } from '../model/options.js';
import { isSettled, keepsSessions, sessionOf, type Task } from '../model/task.js';
import { type Attendance, accepted } from './accepted.js';
import { envOf, renew } from './chain.js';
import { loadEntries, requireTask } from './entry.js';
import { followsTask } from './follows.js';
import { readPromptFrom } from './prompt.js';
import { agentOptionsOf } from './request.js';
import type { Response, SeveralReply, TaskReply } from './response.js';
import { checkId, requireIds, selectIds } from './select.js';
import { submitOnce } from './submit-once.js';

/** What belonged to the first message alone. */
const NOT_CARRIED = ['resume', 'session_id', 'fork_session', 'files'];

export async function send(
  id: string | undefined,
  message: string | undefined,
  options: SendOptions,
  attendance: Attendance = {},
): Promise<Response<TaskReply | SeveralReply>> {
  const { project, keys, isOneTask } = selectIds(requireIds(id ? [id] : [], 'send'));
  if (!isOneTask)
    throw new SubagentError(
      'invalid_usage',
      `${id} is a group`,
      `Send to one of its tasks; see: subagent-cli status ${id}`,
    );
  if (options.task_id !== undefined) checkId(options.task_id);
  const prompt = await readPromptFrom(message, options.prompt_file);
  const parent = requireTask((await loadEntries(project, keys))[0]);
  checkSession(parent, id as string);
  const setup = await loadSetup(parent.request.root);
  const schema =
    options.schema === undefined ? undefined : await (await import('./materials.js')).readSchema(options.schema);
  const before = { ...parent.request, schema, options: without(parent.request.options, NOT_CARRIED) };
  const prepared = await renew(
    setup,
    before,
    agentOptionsOf({ ...without(options, ['env']), fork_session: options.fork }),
    options.env,
  );
  attendance.onWait?.({ ownsWork: true });
  const { selection, previous } = await submitOnce({
    project,
    name: options.task_id,
    prompt,
    chains: [[prepared.request]],
    follows: followsTask(parent),
    givenEnv: envOf([[prepared]]),
    maxParallel: maxParallelOf(setup),
  });
  const response = await accepted(selection, options.bg === true, options.max_chars, attendance);
  return { ...response, reply: { ...response.reply, previous_task_id: previous } };
}

function checkSession(task: Task, id: string): void {
  if (!keepsSessions(task.request)) {
    throw new SubagentError(
      'unsupported',
      `${task.request.agent} has no sessions`,
      'Run a new task, and put what it must know in the prompt',
    );
  }
  if (isSettled(task.state) && !sessionOf(task) && !task.follows) {
    throw new SubagentError('invalid_usage', `Task ${id} ended before it had a session`, `subagent-cli resume ${id}`);
  }
}
