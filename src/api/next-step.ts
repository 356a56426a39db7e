import type { Cause, Failure } from '../model/failure.js';
import { envFlags } from '../model/request.js';
import type { Task } from '../model/task.js';
import { isMessage } from '../model/team.js';
import { wasAbandoned } from '../model/transition.js';
import type { Entry } from './entry.js';
import type { Status } from './response.js';

const STEPS: Record<Cause, string> = {
  auth: 'Log in to the CLI again, then: {resume}',
  network: "Check the network, any proxy and the CLI's base URL, then: {resume}",
  usage_limit: 'Use another agent, or wait for the limit to reset, then: {resume}',
  billing: 'Use another agent, or add credit to the account, then: {resume}',
  rate_limit: 'Wait a little, or lower max_parallel, then: {resume}',
  budget: 'Raise the budget, then: {resume}',
  total: 'To give it more time: {resume} --timeout DURATION',
  idle: 'See what it did last with `subagent-cli logs {id}`, then: {resume}',
  server: "The model's service is failing. Use another agent, or try later: {resume}",
  model: "Check the CLI's base URL, or choose a model that this account has: {resume} --model NAME",
  max_turns: 'To let it go on: {resume} --max-turns N',
  session: 'To start again in a new session: {resume}',
  no_result: '{resume}',
  incompatible: 'Update the CLI, then: {resume}',
  output_limit: 'Run the task again, and tell the agent to keep large output in files',
  exit: 'See `subagent-cli logs {id} --raw --stderr`, mend the cause, then: {resume}',
  schema: 'For another try: {resume}',
  permission: '{resume} --access full',
  verify: '{resume}',
  review: '{resume}',
  setup: 'Mend the cause, then: {resume}',
  conflict: '{resume}',
  publish: 'The work is kept. Mend the cause; then this pushes it, without the agent: {resume}',
  lost: '{resume}',
};

export const SUBMIT_AGAIN = 'Give the command that started it again';

export function resumeCommand({ request }: Task, id: string): string {
  return `subagent-cli resume ${id}${envFlags([request])}`;
}

export function nextStep(failure: Failure, task: Task, id: string): string {
  const step = failure.action ?? STEPS[failure.cause];
  // A message's sender is told of its failure, so it is not resumed.
  const own = isMessage(task)
    ? step.replace(/\{resume\}.*/, `subagent-cli send ${id}${envFlags([task.request])} -- MESSAGE`)
    : step;
  return own
    .replace('{resume all}', () => resumeCommand(task, task.group === task.key ? id : task.group))
    .replace('{resume}', () => resumeCommand(task, id))
    .replace('logs {id}', `logs ${id}`);
}

/** One command that goes on with all that is left of a group. */
export function groupAction(status: Status, id: string, entries: Entry[]): string | undefined {
  if (status === 'completed' || status === 'running' || status === 'queued') return undefined;
  if (entries.some(({ seen }) => seen && wasAbandoned(seen.task))) return SUBMIT_AGAIN;
  if (entries.some(({ reply }) => reply.held_for === 'approval')) return `subagent-cli approve ${id}`;
  const left = entries.filter(({ reply }) => reply.status !== 'completed');
  const requests = left.flatMap(({ seen }) => seen?.task.request ?? []);
  const isWaiting = left.every(({ reply }) => reply.held_for === 'limit_reset');
  // For these, a bare `resume` would end the same way.
  const stubborn =
    left.find(({ reply }) => /--max-(cost|hops) /.test(reply.action ?? '')) ??
    left.find(({ reply }) => reply.cause === 'budget' || / --rebase /.test(reply.action ?? ''));
  return isWaiting ? undefined : (stubborn?.reply.action ?? `subagent-cli resume ${id}${envFlags(requests)}`);
}
