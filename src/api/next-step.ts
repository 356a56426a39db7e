import type { Cause, Failure } from '../model/failure.js';
import type { Task } from '../model/task.js';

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
  lost: '{resume}',
};

export function resumeCommand({ request }: Task, id: string): string {
  const variables = request.env.filter(({ inherited }) => !inherited).map(({ name }) => ` --env ${name}=VALUE`);
  return `subagent-cli resume ${id}${variables.join('')}`;
}

export function nextStep(failure: Failure, task: Task, id: string): string {
  const step = failure.action ?? STEPS[failure.cause];
  return step.replace('{resume}', () => resumeCommand(task, id)).replace('logs {id}', `logs ${id}`);
}
