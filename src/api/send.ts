import { paragraphs } from '../adapters/arguments.js';
import { loadSetup } from '../config/load.js';
import { promptOf } from '../engine/prompt.js';
import { checkSandbox } from '../engine/sandbox.js';
import { misuse, SubagentError } from '../model/error.js';
import { without } from '../model/merge.js';
import type { SendOptions } from '../model/options.js';
import { keepsSessions } from '../model/request.js';
import { isSettled, sessionOf, type Task } from '../model/task.js';
import { readWorkspace } from '../store/workspaces.js';
import type { Attendance } from './accepted.js';
import { checkFolderOf, envOf, renew } from './chain.js';
import { loadEntries, requireTask } from './entry.js';
import { followsTask } from './follows.js';
import { readPromptFrom } from './prompt.js';
import { agentOptionsOf } from './request.js';
import type { Response, SeveralReply, TaskReply } from './response.js';
import { renewReviewer } from './reviewer.js';
import { checkId, requireIds, selectIds } from './select.js';
import { start } from './start.js';
import { addresseeOf, sendToTeam } from './team/follow-up.js';

/** What belonged to the first message alone. */
const NOT_CARRIED = ['resume', 'session_id', 'fork_session', 'files', 'approval', 'issue'];

export async function send(
  id: string | undefined,
  message: string | undefined,
  options: SendOptions,
  attendance: Attendance = {},
): Promise<Response<TaskReply | SeveralReply>> {
  await checkSandbox();
  const selection = selectIds(requireIds(id ? [id] : [], 'send'));
  const { project, keys, isOneTask } = selection;
  const addressee = addresseeOf(selection);
  if (options.max_hops && !addressee) throw misuse('--max-hops is for a team', 'Leave it out');
  if (!isOneTask && !addressee)
    throw new SubagentError(
      'invalid_usage',
      `${id} is a group`,
      `Send to one of its tasks; see: subagent-cli status ${id}`,
    );
  if (options.task_id !== undefined) checkId(options.task_id);
  const prompt = await readPromptFrom(message, options.prompt_file);
  const parent = addressee?.goal ?? requireTask((await loadEntries(project, keys))[0]);
  checkFolderOf(parent);
  if (parent.worktree) await (await import('../engine/stranded.js')).checkNotStranded(parent.worktree);
  if (options.rebase && !(parent.worktree && readWorkspace(parent.worktree.key)?.new_base))
    throw new SubagentError(
      'invalid_usage',
      `No failed apply has given ${id} a new base`,
      `Leave --rebase out, or first: subagent-cli apply ${id}`,
    );
  if (addressee) return sendToTeam(addressee, prompt, options, attendance);
  // An author must be able to mend a conflict, so one that has no sessions is given its task again.
  if (!options.rebase || keepsSessions(parent.request)) checkSession(parent, id as string);
  const setup = await loadSetup(parent.request.root);
  const schema =
    options.schema === undefined ? undefined : await (await import('./materials.js')).readSchema(options.schema);
  const before = {
    ...parent.request,
    schema,
    options: without(parent.request.options, [...NOT_CARRIED, ...(parent.worktree ? [] : ['setup'])]),
  };
  const prepared = await renew(
    setup,
    before,
    agentOptionsOf({ ...without(options, ['env']), fork_session: options.fork }),
    options.env,
  );
  const reviewer = await renewReviewer(setup, parent, prepared.request, options.env);
  const draft = {
    prompt: keepsSessions(parent.request) ? prompt : (paragraphs(promptOf(parent), prompt) ?? ''),
    chain: [prepared.request],
    reviewer: reviewer?.request,
    follows: followsTask(parent),
    item: parent.item,
    worktree: parent.worktree,
    rebases: options.rebase || undefined,
  };
  // A name must be where the caller will look it up.
  const home = attendance.isElsewhere && !options.task_id ? parent.project : project;
  const job = { project: home, name: options.task_id, drafts: [draft], givenEnv: envOf([prepared, reviewer]) };
  return start(job, setup, options, attendance);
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
    throw task.state.phase === 'held' && task.state.held_for === 'approval'
      ? misuse(`Task ${id} waits for approval, and has no session yet`, `subagent-cli approve ${id}`)
      : misuse(`Task ${id} ended before it had a session`, `subagent-cli resume ${id}`);
  }
}
