import { DEFAULT_MAX_PARALLEL, loadConfig } from '../config/load.js';
import type { GivenEnv } from '../engine/given-env.js';
import { type Resumption, resumeTasks } from '../engine/resume.js';
import { SubagentError } from '../model/error.js';
import type { AgentOptions, ResumeOptions } from '../model/options.js';
import { canApply } from '../model/transition.js';
import { type Attendance, accepted } from './accepted.js';
import { loadEntries } from './entry.js';
import { agentOptionsOf, buildRequest, existingFolder } from './request.js';
import type { Response, SeveralReply, TaskReply } from './response.js';
import { requireIds, selectIds } from './select.js';
import { readVariables } from './variables.js';

const ACCESS_KEYS = ['access', 'permission_mode', 'sandbox', 'bypass', 'skip_permissions'];

export async function resume(
  ids: string[],
  options: ResumeOptions,
  attendance: Attendance = {},
): Promise<Response<TaskReply | SeveralReply>> {
  if (options.wait && options.bg)
    throw new SubagentError('invalid_usage', '--wait contradicts --bg', 'Give only one of them');
  const selection = selectIds(requireIds(ids, 'resume'));
  const maxParallel = (await loadConfig()).max_parallel ?? DEFAULT_MAX_PARALLEL;
  const changes = agentOptionsOf(options);
  const byGroup = new Map<string, Resumption['tasks']>();
  const givenEnv: GivenEnv = {};
  // Every task is checked before any is touched.
  for (const { seen, reply } of await loadEntries(selection.project, selection.keys)) {
    if (!seen && selection.isOneTask) throw new SubagentError('state_damaged', `${reply.detail}`, `${reply.action}`);
    if (!seen || !canApply(seen.task, 'resume')) continue;
    const { key, group, request: before, attempts } = seen.task;
    const variables = readVariables(options.env, before.env);
    const cwd = existingFolder(before.cwd, "The task's folder");
    const request = await buildRequest(before.agent, cwd, merge(before.options, changes), variables);
    Object.assign(givenEnv, variables.values);
    byGroup.set(group, (byGroup.get(group) ?? new Map()).set(key, { request, attempts: attempts.length }));
  }
  if (options.wait) attendance.onWait?.({ ownsWork: true });
  for (const [group, tasks] of byGroup) await resumeTasks({ group, tasks, givenEnv, maxParallel });
  return accepted(selection, !options.wait, options.max_chars, attendance);
}

/** Grants add up. A new choice of access replaces the old one, whichever switch made it. */
function merge(before: AgentOptions, changes: AgentOptions): AgentOptions {
  const choosesAccess = ACCESS_KEYS.some((key) => key in changes);
  const kept = Object.entries(before).filter(([key]) => !(choosesAccess && ACCESS_KEYS.includes(key)));
  const added = (['allowed_tools', 'add_dir'] as const)
    .filter((key) => before[key] && changes[key])
    .map((key) => [key, [...new Set([...(before[key] ?? []), ...(changes[key] ?? [])])]]);
  return Object.fromEntries([...kept, ...Object.entries(changes), ...added]);
}
