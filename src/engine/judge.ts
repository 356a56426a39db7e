// What an answer means to the task that asked for it, wherever the agent ran.
import type { Failure } from '../model/failure.js';
import { newKey } from '../model/id.js';
import type { Request } from '../model/request.js';
import { isCommand, requestFor } from '../model/step.js';
import { jsonIn } from '../model/structured.js';
import type { Attempt, Outcome, Step, Task } from '../model/task.js';
import { othersOf } from '../model/team.js';
import { oneLine } from '../model/text.js';
import { reviewOutcome } from '../model/verdict.js';

type Judged = Pick<Attempt, 'outcome' | 'sent' | 'verdict' | 'warnings'>;

/** `blocked` fails an answer that is the last. One that sends messages is not, so no check applies to it. */
export async function judgeAnswer(
  task: Task,
  step: Step | undefined,
  outcome: Outcome,
  answer: string,
  blocked?: Failure,
): Promise<Judged> {
  if (outcome.phase !== 'completed' || isCommand(step)) return { outcome };
  const [request, seat] = [requestFor(task, step), step ? undefined : task.team];
  const { messages = [], nearMiss } = seat ? (await import('../model/route.js')).route(answer, othersOf(seat)) : {};
  if (messages.length > 0) return { outcome, sent: messages.map(({ to }) => ({ to, key: newKey() })) };
  const warnings = nearMiss ? [`${seat?.member} named @${nearMiss} in a list or a heading, which sends nothing`] : [];
  const failure = blocked ?? (await schemaMismatch(request, answer));
  if (failure) return { outcome: { phase: 'failed', failure }, warnings };
  return step === 'review' ? reviewOutcome(request.agent, answer) : { outcome, warnings };
}

async function schemaMismatch({ schema }: Request, answer: string): Promise<Failure | undefined> {
  if (!schema) return undefined;
  const json = jsonIn(answer);
  const problem = json ? (await import('../model/json-schema.js')).mismatch(schema, json.value) : 'It is not JSON.';
  return problem
    ? { cause: 'schema', detail: `The answer does not match the schema. ${oneLine(problem, 1500)}` }
    : undefined;
}
