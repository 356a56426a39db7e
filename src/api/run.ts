import { BUILT_INS } from '../adapters/registry.js';
import { DEFAULT_MAX_PARALLEL, loadConfig } from '../config/load.js';
import { type Submission, submit } from '../engine/submit.js';
import { SubagentError } from '../model/error.js';
import type { RunOptions } from '../model/options.js';
import { keyOfName } from '../store/names.js';
import { readPrompt } from '../store/tasks.js';
import { type Attendance, accepted } from './accepted.js';
import type { DryRun } from './dry-run.js';
import { loadEntries } from './entry.js';
import { readPromptFrom } from './prompt.js';
import { agentOptionsOf, buildRequest, existingFolder, locate } from './request.js';
import { EXIT, isFinishedStatus, type Response, type SeveralReply, type TaskReply } from './response.js';
import { checkId, currentProject, type Selection, selectKey } from './select.js';
import { readVariables, type Variables } from './variables.js';

export async function run(
  typedPrompt: string | undefined,
  options: RunOptions,
  attendance: Attendance = {},
): Promise<Response<TaskReply | SeveralReply | DryRun>> {
  if (options.task_id !== undefined) checkId(options.task_id);
  const project = currentProject();
  const config = await loadConfig();
  const cwd = existingFolder(options.cwd ?? '.', '--cwd');
  const [agentOptions, variables] = [agentOptionsOf(options), readVariables(options.env)];
  const prompt = await readPromptFrom(typedPrompt, options.prompt_file);
  const adapters = chooseAdapters(options.agent ?? config.default_agent, variables);
  const requests = await Promise.all(
    adapters.map((adapter) => buildRequest(adapter, cwd, agentOptions, variables, options.dry_run)),
  );
  if (requests.length > 1 && requests.some(({ access }) => access !== 'read')) {
    const detail = "Several agents on one prompt would overwrite each other's edits";
    throw new SubagentError('unsupported', detail, 'Add --access read, or run each in a folder of its own');
  }
  if (options.dry_run)
    return { reply: await (await import('./dry-run.js')).dryRun(requests, variables), exitCode: EXIT.done };

  const maxParallel = config.max_parallel ?? DEFAULT_MAX_PARALLEL;
  const submission = { project, name: options.task_id, prompt, requests, givenEnv: variables.values, maxParallel };
  attendance.onWait?.({ ownsWork: true });
  const { selection, previous } = await submitOnce(submission);
  const response = await accepted(selection, options.bg === true, options.max_chars, attendance);
  return { ...response, reply: { ...response.reply, previous_task_id: previous } };
}

function chooseAdapters(names: string | undefined, variables: Variables): string[] {
  if (names !== undefined) return names.split(',').map((name) => name.trim().toLowerCase());
  const installed = BUILT_INS.find((name) => locate(name, variables));
  if (installed) return [installed];
  throw new SubagentError(
    'agent_not_found',
    `No agent CLI is on PATH (looked for ${BUILT_INS.join(', ')})`,
    'See how to install one: subagent-cli agents',
  );
}

/** A repeated request under an unfinished name is the same task, so a caller may safely retry. */
export async function submitOnce(submission: Submission): Promise<{ selection: Selection; previous?: string }> {
  const { project, name } = submission;
  const previousKey = name === undefined ? undefined : keyOfName(project, name);
  const existing = selectKey(project, previousKey);
  const entries = await loadEntries(project, existing?.keys ?? []);
  if (existing && entries.some(({ reply }) => !isFinishedStatus(reply.status))) {
    const requests = entries.map(({ seen }) => seen?.task.request);
    const isSame = JSON.stringify(requests) === JSON.stringify(submission.requests);
    if (isSame && existing.keys.every((key) => readPrompt(key) === submission.prompt)) return { selection: existing };
    const action = `Choose another --task-id, or first: subagent-cli wait ${name} (or cancel ${name})`;
    throw new SubagentError('task_exists', `Task ${name} is not finished, and has another request`, action);
  }
  const group = await submit({ ...submission, previousKey });
  if (!group) return submitOnce(submission);
  const isOneTask = group.tasks.length === 1;
  const selection = { project, keys: group.tasks, group: isOneTask ? undefined : group, isOneTask };
  return { selection, previous: existing && previousKey };
}
