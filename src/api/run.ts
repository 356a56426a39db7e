import { freezeCache } from '../config/cache.js';
import { loadSetup, warningsFor } from '../config/load.js';
import { checkSandbox } from '../engine/sandbox.js';
import type { Draft } from '../engine/submit.js';
import { SubagentError } from '../model/error.js';
import type { RunOptions } from '../model/options.js';
import type { Request } from '../model/request.js';
import type { Attendance } from './accepted.js';
import { type Job, type JobContext, planTask } from './draft.js';
import { readPromptFrom } from './prompt.js';
import type { DryRun } from './replies.js';
import { EXIT, type Response, type SeveralReply, type TaskReply } from './response.js';
import { checkId, currentProject, currentRoot } from './select.js';
import { start } from './start.js';

interface Extras {
  inlinePlan?: string;
  /** The issue that a pull request closes, where the prompt has its text already. */
  issue?: Draft['issue'];
}

export async function run(
  typedPrompt: string | undefined,
  options: RunOptions,
  attendance: Attendance = {},
  { inlinePlan, issue }: Extras = {},
): Promise<Response<TaskReply | SeveralReply | DryRun>> {
  if (options.task_id !== undefined) checkId(options.task_id);
  if (options.fork_session && !options.resume) {
    throw new SubagentError(
      'invalid_usage',
      '--fork-session needs --resume',
      'Add --resume SESSION, or use: subagent-cli send ID --fork',
    );
  }
  freezeCache(options.dry_run === true);
  if (!options.dry_run) await checkSandbox();
  const [project, root] = [currentProject(), currentRoot()];
  const setup = await loadSetup(root);
  const context = { setup, root, isDry: options.dry_run };
  const isGroup = Boolean(options.plan || options.each || options.each_line || options.agent?.includes(','));
  const usualPrompt = options.issue && !options.prompt_file ? `Resolve issue ${options.issue}` : undefined;
  const job = isGroup
    ? await (await import('./group.js')).planGroup(typedPrompt, options, context, inlinePlan)
    : await planLone(project, await readPromptFrom(typedPrompt ?? usualPrompt, options.prompt_file), options, context);
  if (options.dry_run) {
    const reply = await (await import('./dry-run.js')).dryRun(job, options.max_chars);
    const warnings = await warningsFor(setup, job.drafts);
    return { reply: { ...reply, warnings: warnings.length > 0 ? warnings : undefined }, exitCode: EXIT.done };
  }
  const drafts = issue ? job.drafts.map((draft) => ({ ...draft, issue })) : job.drafts;
  return start({ ...job, drafts, project, name: options.task_id ?? job.name }, setup, options, attendance);
}

async function planLone(project: string, prompt: string, typed: RunOptions, context: JobContext): Promise<Job> {
  const sessions = typed.resume ? await import('./follows.js') : undefined;
  const holder = sessions?.holderOf(project, typed.resume as string);
  const options = (holder && sessions?.withSafeguardsOf(holder, typed)) || typed;
  const { draft, givenEnv } = await planTask(options.agent, options, context);
  const {
    options: { worktree, setup, review, issue, queue },
    remote,
  } = draft.chain[0] as Request;
  const inherited = holder && { follows: sessions?.followsTask(holder), worktree: holder.worktree, item: holder.item };
  const job = { drafts: [{ ...draft, prompt, ...inherited }], givenEnv, isGroup: draft.team !== undefined };
  const isPlain = !(
    remote ||
    queue ||
    issue ||
    worktree ||
    setup ||
    review ||
    options.apply ||
    options.max_cost ||
    draft.team
  );
  return isPlain ? job : (await import('./placement.js')).place(job, options, context);
}
