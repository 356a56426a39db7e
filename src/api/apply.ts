import { noteApplied } from '../engine/apply/group.js';
import { land, undoInterrupted } from '../engine/apply/land.js';
import { envKeyOf, type GivenEnv } from '../engine/given-env.js';
import { refreshed } from '../engine/leftovers.js';
import { ownAccess } from '../engine/nesting.js';
import { checkSandbox } from '../engine/sandbox.js';
import { SubagentError } from '../model/error.js';
import type { ApplyOptions } from '../model/options.js';
import { isWithin } from '../model/path.js';
import { envFlags } from '../model/request.js';
import type { Task } from '../model/task.js';
import { shellQuote } from '../model/text.js';
import { inWorktree, type Worktree } from '../model/worktree.js';
import { bestEffort } from '../os/files.js';
import { stateHome } from '../store/paths.js';
import { findRepository } from '../workspace/repository.js';
import type { Attendance } from './accepted.js';
import { checkOwnFolder } from './access.js';
import { gather } from './applicable.js';
import { landingReply } from './landing.js';
import type { UndoReply } from './replies.js';
import { type ApplyReply, EXIT, type Response } from './response.js';
import { currentRoot, requireIds, selectIds } from './select.js';
import { readVariables } from './variables.js';

export async function apply(
  ids: string[],
  options: ApplyOptions,
  attendance: Attendance = {},
): Promise<Response<ApplyReply | UndoReply>> {
  await checkSandbox();
  if (options.undo) return undoApply(ids, attendance);
  const selection = selectIds(requireIds(ids, 'apply'));
  const gathered = await gather(selection, options.force === true);
  if ('reply' in gathered) return gathered;
  const [first] = gathered as [Task & { worktree: Worktree }];
  const root = targetRoot(first, attendance);
  const typedIn = attendance.isElsewhere ? undefined : process.cwd();
  const tasks =
    options.verify === undefined
      ? gathered
      : gathered.map((task) => withVerify(task, options.verify as string, root, typedIn));
  const checked = tasks.filter(({ request }) => request.options.verify);
  checkAccess(checked.length > 0);
  checkOwnFolder(root);
  // This takes in what has been edited there by hand.
  for (const { worktree } of gathered) await refreshed((worktree as Worktree).key);
  const givenEnv: GivenEnv = {};
  for (const task of checked) {
    const { names, values } = readVariables(options.env, task.request.env);
    task.request = { ...task.request, env: names };
    givenEnv[envKeyOf(task.request)] = values;
  }
  attendance.onWait?.({ ownsWork: true });
  const signal = AbortSignal.any([attendance.signal, attendance.cancelSignal].filter((given) => given !== undefined));
  const { branch, check: isDry, again: isAgain } = options;
  const landing = await land({
    tasks,
    commonDir: first.worktree.common_dir,
    root,
    branch,
    isDry,
    isAgain,
    isForced: options.force,
    givenEnv,
    signal,
  });
  if (landing.applied) bestEffort(() => noteApplied(gathered, landing));
  const flags = (['verify', 'branch'] as const).map((key) =>
    options[key] === undefined ? '' : ` --${key} ${shellQuote(options[key])}`,
  );
  const again = `subagent-cli apply ${ids.join(' ')}${flags.join('')}${isDry ? ' --check' : ''}${isAgain ? ' --again' : ''}${options.force ? ' --force' : ''}${envFlags(checked.map(({ request }) => request))}`;
  return {
    reply: landingReply(landing, selection.project, again),
    exitCode: landing.failure ? EXIT.failed : EXIT.done,
  };
}

async function undoApply(ids: string[], attendance: Attendance): Promise<Response<UndoReply>> {
  checkAccess(false);
  const gathered = ids.length > 0 ? await gather(selectIds(ids), true) : [];
  const first = Array.isArray(gathered) ? gathered[0] : undefined;
  const repository = findRepository(first ? targetRoot(first, attendance) : currentRoot());
  if (repository) checkOwnFolder(repository.root);
  const kept = repository && (await undoInterrupted(repository.commonDir, repository.root));
  if (kept) return { reply: { undone: true, kept: kept.length > 0 ? kept : undefined }, exitCode: EXIT.done };
  throw new SubagentError(
    'invalid_usage',
    'No apply was interrupted in this checkout',
    'To take back one that landed, use git',
  );
}

/** The checkout that the task started from, unless the user has since moved to another of the repository's. */
function targetRoot({ request, worktree }: Task, { isElsewhere }: Attendance): string {
  const { root, common_dir } = worktree as Worktree;
  const here = isElsewhere ? undefined : findRepository(currentRoot());
  const hasMoved = here?.commonDir === common_dir && here.root !== request.root && !isWithin(stateHome(), here.root);
  return hasMoved ? here.root : root;
}

/** A typed command runs in the folder where it was typed, if that is in the checkout. */
function withVerify(task: Task, verify: string, root: string, typedIn: string | undefined): Task {
  const { request, worktree } = task as Task & { worktree: Worktree };
  const cwd = typedIn && isWithin(root, typedIn) ? inWorktree({ root, path: worktree.root }, typedIn) : request.cwd;
  return { ...task, request: { ...request, cwd, options: { ...request.options, verify } } };
}

function checkAccess(runsCommands: boolean): void {
  if (ownAccess() === 'full' || (ownAccess() === 'edit' && !runsCommands)) return;
  throw new SubagentError(
    'invalid_usage',
    `This is a worker with ${ownAccess()} access, and this apply needs more`,
    'Leave it to the user',
  );
}
