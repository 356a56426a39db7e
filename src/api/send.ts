import { DEFAULT_MAX_PARALLEL, loadConfig } from '../config/load.js';
import { sessionOf, type Task } from '../model/task.js';
import { type Attendance, accepted } from './accepted.js';
import { loadEntries } from './entry.js';
import { buildRequest } from './request.js';
import type { Response } from './response.js';
import { submitOnce } from './run.js';
import { selectIds } from './select.js';
import { readVariables } from './variables.js';

export async function send(
  id: string,
  prompt: string,
  options: { fork?: boolean; bg?: boolean; env?: string[] },
  attendance: Attendance,
): Promise<Response<unknown>> {
  const { project, keys } = selectIds([id]);
  const parent = (await loadEntries(project, keys))[0]?.seen?.task as Task;
  const variables = readVariables(options.env, parent.request.env);
  const { resume, session_id, files, fork_session, ...kept } = parent.request.options;
  const request = await buildRequest(
    parent.request.agent,
    parent.request.cwd,
    { ...kept, ...(options.fork && { fork_session: true }) },
    variables,
  );
  const follows = { task: parent.key, thread: parent.follows?.thread ?? parent.key, session: sessionOf(parent) };
  const maxParallel = (await loadConfig()).max_parallel ?? DEFAULT_MAX_PARALLEL;
  const { selection } = await submitOnce({
    project,
    prompt,
    requests: [request],
    follows,
    givenEnv: variables.values,
    maxParallel,
  });
  return accepted(selection, options.bg === true, undefined, attendance);
}
