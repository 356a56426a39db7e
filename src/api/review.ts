import { loadSetup } from '../config/load.js';
import { wholePatchOf } from '../engine/patch.js';
import { briefOf, gapIn } from '../engine/review-input.js';
import { checkSandbox } from '../engine/sandbox.js';
import { prepareWorktree } from '../engine/worktree.js';
import { SubagentError } from '../model/error.js';
import { without } from '../model/merge.js';
import type { ReviewOptions } from '../model/options.js';
import { type Material, reviewPrompt } from '../model/review-prompt.js';
import type { Task } from '../model/task.js';
import { temporaryFolder } from '../os/temporary.js';
import { maskerFor } from '../store/signatures.js';
import { Objects } from '../workspace/objects.js';
import { type Patch, patchSince } from '../workspace/patch.js';
import { findRepository, type Repository } from '../workspace/repository.js';
import { takeSnapshot } from '../workspace/snapshot.js';
import { isThere } from '../workspace/worktree.js';
import type { Attendance } from './accepted.js';
import { type Chain, envOf } from './chain.js';
import { loadEntries, requireTask } from './entry.js';
import { isFinishedStatus, type Response, type SeveralReply, type TaskReply } from './response.js';
import { reviewerChain } from './reviewer.js';
import { checkId, currentProject, currentRoot, selectIds } from './select.js';
import { start } from './start.js';
import { readVariables } from './variables.js';

type Subject = Omit<Material, 'diff'> & { patch: Patch | undefined; task?: Task };

/** Each reviewer is a task of one group, with the same diff in its prompt. */
export async function review(
  focus: string | undefined,
  options: ReviewOptions,
  attendance: Attendance = {},
): Promise<Response<TaskReply | SeveralReply>> {
  if (options.task_id !== undefined) checkId(options.task_id);
  if (options.base && options.task)
    throw new SubagentError('invalid_usage', '--base contradicts --task', 'Give only one of them');
  await checkSandbox();
  const root = currentRoot();
  const setup = await loadSetup(root);
  const { patch, task, ...subject } = options.task
    ? await taskSubject(options.task)
    : await checkoutSubject(root, options.base);
  const gap = gapIn(patch);
  if (!patch || gap)
    throw new SubagentError(
      'limit_exceeded',
      `A reviewer could not see the whole diff: ${gap}`,
      'Review less at once, or have git ignore what is not source',
    );
  if (patch.text === '') {
    const action =
      options.base || options.task
        ? 'Name another --base or --task'
        : 'To review commits: subagent-cli review --base main';
    throw new SubagentError('invalid_usage', 'There are no changes to review', action);
  }
  const context = { setup, root, variables: readVariables(options.env) };
  const chains: Chain[] = [];
  for (const name of options.agent?.split(',') ?? [undefined])
    chains.push(await reviewerChain(name, { ...without(options, ['env']), cwd: subject.root }, context));
  const prompt = maskerFor(task).mask(reviewPrompt({ ...subject, diff: patch.text, focus }));
  const drafts = chains.map((chain) => ({ prompt, chain: chain.map(({ request }) => request) }));
  const job = {
    project: currentProject(),
    name: options.task_id,
    drafts,
    givenEnv: envOf(chains.flat()),
    isGroup: true,
  };
  return start({ ...job, settings: { is_review: true } }, setup, options, attendance);
}

async function checkoutSubject(root: string, base: string | undefined): Promise<Subject> {
  const repository = findRepository(root);
  if (!repository)
    throw new SubagentError(
      'invalid_usage',
      `${root} is in no git repository, so there is no diff`,
      'Use: subagent-cli run --persona reviewer',
    );
  const commit = base === undefined ? undefined : await forkPoint(repository, base);
  using folder = temporaryFolder();
  await takeSnapshot(repository, folder.path);
  return { root, patch: await patchSince(commit, folder.path) };
}

/** As in a pull request, what the base has gained since is no part of the diff. */
async function forkPoint(repository: Repository, base: string): Promise<string> {
  const objects = await Objects.of(repository.commonDir);
  const git = objects.at(repository);
  const commit = await objects.resolve(`${base}^{commit}`, git);
  if (!commit) throw new SubagentError('invalid_usage', `--base ${base} is no branch or commit here`, 'Correct --base');
  const fork = await git(['merge-base', commit, 'HEAD']).catch(() => undefined);
  if (fork) return fork.trim();
  throw new SubagentError(
    'invalid_usage',
    `--base ${base} shares no history with HEAD`,
    'In a shallow clone: git fetch --unshallow',
  );
}

async function taskSubject(id: string): Promise<Subject> {
  const { project, keys, isOneTask } = selectIds([id]);
  if (!isOneTask)
    throw new SubagentError(
      'invalid_usage',
      `${id} is a group`,
      `Name one of its tasks; see: subagent-cli status ${id}`,
    );
  const [entry] = await loadEntries(project, keys);
  const task = requireTask(entry);
  if (!entry || !isFinishedStatus(entry.reply.status))
    throw new SubagentError('invalid_usage', `Task ${id} is not finished`, `subagent-cli wait ${id}`);
  if (!entry.reply.changed_files)
    throw new SubagentError(
      'invalid_usage',
      `Task ${id} has no changes on record`,
      'Name a task that wrote in a git repository',
    );
  const { worktree, request } = task;
  if (worktree && !isThere(worktree)) await prepareWorktree(task, worktree);
  const root = worktree?.path ?? findRepository(request.cwd)?.root ?? request.cwd;
  return { root, task, patch: await wholePatchOf(task), ...briefOf(task) };
}
