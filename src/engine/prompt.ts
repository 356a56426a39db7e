import { readFileSync } from 'node:fs';
import { StepFailure } from '../model/failure.js';
import { MAX_PROMPT_BYTES } from '../model/limits.js';
import { lastAnswered, type Task } from '../model/task.js';
import { fillPrompt } from '../model/template.js';
import { issueFile } from '../store/paths.js';
import { readAnswer, readPrompt, readTask } from '../store/tasks.js';

/** The prompt with its `{item}` and `{result:ID}` filled in. A follow-up's message stays as it was typed. */
export function promptOf(task: Task): string {
  // The issue comes after the filling in, so that nothing in it is taken for a place holder.
  return task.issue ? `${ownPrompt(task)}\n\n${readFileSync(issueFile(task.key), 'utf8')}` : ownPrompt(task);
}

function ownPrompt({ key, item, results, follows }: Task): string {
  const template = readPrompt(key);
  if (follows || (item === undefined && !results)) return template;
  let quoted = 0;
  const prompt = fillPrompt(template, item, (id) => {
    const text = results && Object.hasOwn(results, id) ? resultsOf(results[id] ?? []) : undefined;
    quoted += text?.length ?? 0;
    checkSize(quoted);
    return text;
  });
  checkSize(Buffer.byteLength(prompt));
  return prompt;
}

function checkSize(bytes: number): void {
  if (bytes <= MAX_PROMPT_BYTES) return;
  throw new StepFailure({
    cause: 'setup',
    detail: 'With the results that it quotes, the prompt is larger than 10 MB',
    action: 'Have those tasks write long material to files',
  });
}

/** An id that stands for several tasks gives each answer under its item or its agent. */
function resultsOf(keys: string[]): string {
  const answers = keys.map((key) => {
    const task = readTask(key);
    if (!task)
      throw new StepFailure({ cause: 'setup', detail: `The task ${key}, whose result it quotes, has been removed` });
    const answer = answerOf(task);
    return keys.length > 1 ? `## ${task.item ?? task.request.agent}\n${answer}` : answer;
  });
  return answers.join('\n\n');
}

export function answerOf(task: Task): string {
  const attempt = lastAnswered(task);
  return attempt > 0 ? readAnswer(task.key, attempt, task.attempts[attempt - 1]?.answer_bytes ?? 0) : '';
}
