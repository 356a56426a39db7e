import { freezeCache } from '../config/cache.js';
import { loadSetup, maxParallelOf, warningsOf } from '../config/load.js';
import { SubagentError } from '../model/error.js';
import { without } from '../model/merge.js';
import type { RunOptions } from '../model/options.js';
import { type Attendance, accepted } from './accepted.js';
import { type Chain, envOf, planChain } from './chain.js';
import type { DryRun } from './dry-run.js';
import { readPromptFrom } from './prompt.js';
import { EXIT, type Response, type SeveralReply, type TaskReply } from './response.js';
import { checkId, currentProject, currentRoot } from './select.js';
import { submitOnce } from './submit-once.js';
import { readVariables } from './variables.js';

export async function run(
  typedPrompt: string | undefined,
  options: RunOptions,
  attendance: Attendance = {},
): Promise<Response<TaskReply | SeveralReply | DryRun>> {
  if (options.task_id !== undefined) checkId(options.task_id);
  if (options.fork_session && !options.resume) {
    throw new SubagentError(
      'invalid_usage',
      '--fork-session needs --resume',
      'Add --resume SESSION, or use: subagent-cli send ID --fork',
    );
  }
  if (options.dry_run) freezeCache();
  const [project, root] = [currentProject(), currentRoot()];
  const prompt = await readPromptFrom(typedPrompt, options.prompt_file);
  const setup = await loadSetup(root);
  const context = { setup, root, variables: readVariables(options.env), isDry: options.dry_run };
  const chains: Chain[] = [];
  for (const name of options.agent?.split(',') ?? [undefined])
    chains.push(
      await planChain(name, without(options, ['env']), context).catch(async (error) => {
        throw (await import('./blame.js')).blameConfig(error, setup, name, options);
      }),
    );
  checkSeveral(chains);
  if (options.dry_run) return { reply: await (await import('./dry-run.js')).dryRun(chains), exitCode: EXIT.done };

  const { resume } = (chains[0] as Chain)[0].request.options;
  const follows = resume ? (await import('./follows.js')).followsSession(project, resume) : undefined;
  attendance.onWait?.({ ownsWork: true });
  const { selection, previous } = await submitOnce({
    project,
    name: options.task_id,
    prompt,
    chains: chains.map((chain) => chain.map(({ request }) => request)),
    follows,
    givenEnv: envOf(chains),
    maxParallel: maxParallelOf(setup),
  });
  const response = await accepted(selection, options.bg === true, options.max_chars, attendance);
  const warnings = [...warningsOf(setup), ...(response.reply.warnings ?? [])];
  return {
    ...response,
    reply: { ...response.reply, warnings: warnings.length > 0 ? warnings : undefined, previous_task_id: previous },
  };
}

function checkSeveral(chains: Chain[]): void {
  if (chains.length === 1) return;
  const requests = chains.map(([{ request }]) => request);
  if (requests.some(({ access }) => access !== 'read')) {
    const detail = "Several agents on one prompt would overwrite each other's edits";
    throw new SubagentError('unsupported', detail, 'Add --access read, or run each in a folder of its own');
  }
  if (requests.some(({ options }) => options.resume || options.session_id)) {
    throw new SubagentError(
      'invalid_usage',
      'Several agents cannot share a session',
      'Leave out --resume and --session-id',
    );
  }
}
