import { resolve } from 'node:path';
import { ownAccess } from '../engine/nesting.js';
import type { Draft } from '../engine/submit.js';
import { misuse } from '../model/error.js';
import type { DefaultableOptions } from '../model/options.js';
import { type Hosted, parseRemote, type Remote } from '../model/remote.js';
import type { Request } from '../model/request.js';
import type { Worktree } from '../model/worktree.js';
import { fetchTip } from '../remote/clone.js';
import { hostBehind } from '../remote/gh.js';
import { readIssue } from '../remote/issue.js';
import { checkPushable } from '../remote/pulls.js';
import { cloneFolder } from '../store/paths.js';
import { originOf } from '../workspace/git.js';

/** With no --repo, --issue and --pr are about the checkout's `origin`. */
async function namedRemote(repo: string | undefined, cwd: string): Promise<Remote> {
  // A login in the checkout's own URL is not ours to store, and gh has one.
  const typed = repo ?? (await originOf(cwd))?.replace(/^(https?:\/\/)[^/]*@/, '$1');
  if (typed === undefined)
    throw misuse('--issue and --pr need a repository, and this folder has no `origin`', 'Add --repo OWNER/NAME');
  const remote = parseRemote(
    /^\.\.?([\\/]|$)/.test(typed) ? resolve(typed) : typed,
    process.env.GH_HOST || 'github.com',
  );
  const { url, hosted } = remote;
  return hosted && !/^(https?|git):\/\//i.test(url)
    ? { ...remote, hosted: { ...hosted, host: await hostBehind(hosted.host) } }
    : remote;
}

/** The repository that a task with --repo or --pr works on, in place of a folder. */
export async function remoteOf({ repo, cwd, in_place }: DefaultableOptions): Promise<Remote> {
  if (in_place || (repo && cwd))
    throw misuse(
      `${repo ? '--repo' : '--pr'} has a worktree of its own`,
      `Leave ${in_place ? '--in-place' : '--cwd'} out`,
    );
  return namedRemote(repo, resolve(cwd ?? '.'));
}

function hostedOf({ url, hosted }: Remote): Hosted {
  if (hosted) return hosted;
  throw misuse(`${url} is no repository on GitHub, which --issue and --pr need`, 'Give --repo OWNER/NAME');
}

export function checkPull({ remote }: Request): Hosted {
  if (ownAccess() !== 'full')
    throw misuse(`This is a worker with ${ownAccess()} access, which may not push`, 'Leave --pr out');
  if (!remote)
    throw misuse(
      '--pr needs a task that was started with --repo',
      'Land its work with `subagent-cli apply --branch`, and push that',
    );
  return hostedOf(remote);
}

/** What the tasks of one job need from elsewhere. Each thing is asked for once. */
export class Remotes {
  private readonly known = new Map<string, Promise<unknown>>();

  constructor(private readonly isDry: boolean | undefined) {}

  /** Call for all tasks before `worktreeFor`, so that a refusal leaves no clone behind. */
  async issueFor(request: Request): Promise<Draft['issue']> {
    const { remote, cwd, options } = request;
    const target = options.pr && checkPull(request);
    if (this.isDry) return undefined;
    if (target) await this.once(['pull', target], () => checkPushable(target));
    const { issue: number } = options;
    if (!number) return undefined;
    const repo = hostedOf(remote ?? (await this.once(['origin', cwd], () => namedRemote(undefined, cwd))));
    return this.once(['issue', repo, number], () => readIssue(repo, number));
  }

  async worktreeFor({ remote, cwd }: Request & { remote: Remote }): Promise<Omit<Worktree, 'key' | 'path'>> {
    const base = this.isDry ? undefined : await this.once(['tip', remote.id], () => fetchTip(remote));
    return { root: cwd, common_dir: cloneFolder(remote.id), base, is_remote: true };
  }

  private once<Result>(subject: unknown[], ask: () => Promise<Result>): Promise<Result> {
    return this.known.getOrInsertComputed(JSON.stringify(subject), ask) as Promise<Result>;
  }
}
