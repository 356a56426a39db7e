import { paragraphs } from '../adapters/arguments.js';
import { StepFailure } from '../model/failure.js';
import { MAX_REVIEWED_BYTES } from '../model/limits.js';
import type { Request } from '../model/request.js';
import { type Material, reviewPrompt } from '../model/review-prompt.js';
import type { Task } from '../model/task.js';
import { cut } from '../model/text.js';
import { bestEffort } from '../os/files.js';
import { maskerFor } from '../store/signatures.js';
import { readTask } from '../store/tasks.js';
import type { Patch } from '../workspace/patch.js';
import { findRepository } from '../workspace/repository.js';
import { schemaNote } from './input.js';
import { unclaimedBy, wholePatchOf } from './patch.js';
import { answerOf, promptOf } from './prompt.js';

const MAX_QUOTED_CHARS = 50_000;

/** What the reviewer of a gate is told. */
export async function reviewInput(task: Task, reviewer: Request): Promise<string> {
  const patch = await wholePatchOf(task);
  const gap = gapIn(patch);
  if (!patch || gap) {
    const detail = `There is no verdict, since a reviewer could not see the whole diff: ${gap}`;
    throw new StepFailure({
      cause: 'review',
      detail,
      action: 'Review it yourself, or split the work into smaller tasks',
    });
  }
  const root = reviewer.options.queue
    ? 'the repository that you are in'
    : (findRepository(reviewer.cwd)?.root ?? reviewer.cwd);
  const last = task.attempts.at(-1);
  const mismatch =
    last?.step === 'review' && last.outcome.phase === 'failed' && last.outcome.failure.cause === 'schema';
  const reminder = mismatch ? 'An earlier answer was lost because it was not in that form.' : undefined;
  const prompt = reviewPrompt({ diff: patch.text, root, ...briefOf(task) });
  return paragraphs(maskerFor(task).mask(prompt), schemaNote(reviewer), reminder) ?? '';
}

/** A follow-up's message makes sense only after the first prompt. */
export function briefOf(task: Task): Pick<Material, 'brief' | 'answer' | 'shared'> {
  const first = task.follows && bestEffort(() => readTask(task.follows?.thread as string));
  const prompts = [first, task].map((one) => one && cut(promptOf(one), MAX_QUOTED_CHARS));
  return {
    brief: paragraphs(...prompts) ?? '',
    answer: cut(answerOf(task), MAX_QUOTED_CHARS),
    shared: unclaimedBy(task),
  };
}

/** Why this is not a whole diff that a reviewer can be given. */
export function gapIn(patch: Patch | undefined): string | undefined {
  if (!patch) return 'git could not tell what changed';
  if (patch.missing.length > 0)
    return `${patch.missing.length} files were too large or too many to record, such as ${patch.missing[0]}`;
  return Buffer.byteLength(patch.text) > MAX_REVIEWED_BYTES ? 'it is larger than 5 MB' : undefined;
}
