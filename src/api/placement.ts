import { realpathSync } from 'node:fs';
import { isAbsolute, relative, sep } from 'node:path';
import { loadSetup, otherRootOf } from '../config/load.js';
import type { Config } from '../config/schema.js';
import type { Draft } from '../engine/submit.js';
import { messageOf, misuse, SubagentError } from '../model/error.js';
import type { RunOptions } from '../model/options.js';
import type { Request } from '../model/request.js';
import { mayWrite } from '../model/team.js';
import { oneLine } from '../model/text.js';
import { bestEffort } from '../os/files.js';
import { takeBase } from '../workspace/base.js';
import { isIgnoredFolder } from '../workspace/ignored.js';
import { Objects } from '../workspace/objects.js';
import { findRepository, type Repository } from '../workspace/repository.js';
import { checkCosts } from './costed.js';
import type { Job, JobContext } from './draft.js';
import type { Remotes } from './remote.js';

const TRANSIENT_ABOVE = 20;
const MAX_PATH_CHARS = 1000;

type Blame = (index: number, error: SubagentError) => SubagentError;

/** Gives a job its settings, and each task its place: the folder itself or a worktree. */
export async function place(
  job: Job,
  options: RunOptions,
  context: JobContext,
  blame: Blame = (_, error) => error,
): Promise<Job> {
  const { max_parallel, max_cost, apply } = options;
  const placer = new Placer(job.drafts, apply === true);
  for (const [index, draft] of job.drafts.entries()) {
    try {
      if (max_cost) checkCosts(draft);
      await placer.decide(draft);
    } catch (error) {
      throw error instanceof SubagentError ? blame(index, error) : error;
    }
  }
  const homes = new Set(placer.places.flatMap((place) => place.repository ?? []).map(({ root }) => root));
  if (apply && homes.size > 1)
    throw new SubagentError(
      'invalid_usage',
      '--apply lands in one checkout, and these tasks work in several',
      'Run a group for each',
    );
  const is_transient = placer.places.filter(({ repository }) => repository).length > TRANSIENT_ABOVE || undefined;
  const remotes = await remotesFor(job.drafts, context, blame);
  const bases = new Map<string, string>();
  const settings = new Map<string, Config['worktree']>();
  for (const home of homes) settings.set(home, await worktreeSettings(home, context));
  const drafts: Draft[] = [];
  for (const [index, draft] of job.drafts.entries()) {
    const { repository, startsLate } = placer.places[index] as Place;
    const request = draft.chain[0] as Request;
    const { remote } = request;
    const cloned = remote &&
      remotes && {
        ...(await remotes.worktreeFor({ ...request, remote })),
        setup: context.setup.sources[0]?.config.worktree?.setup,
      };
    const needsBase = repository && !startsLate && !context.isDry;
    if (needsBase && !bases.has(repository.root)) bases.set(repository.root, await baseOf(repository));
    const worktree = repository && {
      root: repository.root,
      common_dir: repository.commonDir,
      base: needsBase ? bases.get(repository.root) : undefined,
      ...settings.get(repository.root),
      is_transient,
    };
    drafts.push({
      ...draft,
      item: repository ? itemIn(repository.root, request.cwd, draft.item) : draft.item,
      issue: await remotes?.issueFor(request),
      worktree: draft.worktree ?? cloned ?? worktree,
      applies: apply || undefined,
    });
  }
  return { ...job, drafts, settings: { max_parallel, max_cost } };
}

/** A whole path would lead a task out of its worktree, and into the user's own files. */
function itemIn(root: string, cwd: string, item: string | undefined): string | undefined {
  if (!item || !isAbsolute(item)) return item;
  // The line may go on after the path, as one of grep's does, so only its start is replaced.
  const ends = [...item.slice(0, MAX_PATH_CHARS).matchAll(/[\\/]|$/g)].map(({ index }) => index);
  const end = ends.find((at) => at > 0 && bestEffort(() => realpathSync.native(item.slice(0, at))) === root);
  if (end === undefined) return item;
  const [up, rest] = [relative(cwd, root), item.slice(end + 1)];
  return (up ? up + sep + rest : rest || '.').replace(/^-/, './-');
}

/** A project's config is about its own repository. */
async function worktreeSettings(cwd: string, { setup, root }: JobContext): Promise<Config['worktree']> {
  const other = otherRootOf({ cwd, root });
  const { sources } = other ? await loadSetup(other) : setup;
  return Object.assign({}, ...sources.map(({ config }) => config.worktree));
}

async function remotesFor(drafts: Draft[], { isDry }: JobContext, blame: Blame): Promise<Remotes | undefined> {
  const requests = drafts.map(({ chain }) => chain[0] as Request);
  if (!requests.some(({ remote, options }) => remote || options.issue)) return undefined;
  const remotes = new (await import('./remote.js')).Remotes(isDry);
  for (const [index, request] of requests.entries())
    await remotes.issueFor(request).catch((error) => {
      throw error instanceof SubagentError ? blame(index, error) : error;
    });
  return remotes;
}

interface Place {
  /** Set for a task that gets a worktree. */
  repository?: Repository;
  /** It comes after a task that writes in place, so it must start from the checkout as that one leaves it. */
  startsLate: boolean;
  writesInPlace: boolean;
}

function isWriter({ chain, team }: Draft): boolean {
  return mayWrite({ request: chain[0] as Request, team });
}

class Placer {
  readonly places: Place[] = [];
  private readonly hasSeveralWriters: boolean;
  private readonly repositories = new Map<string, Repository | string>();

  constructor(
    drafts: Draft[],
    private readonly applies: boolean,
  ) {
    this.hasSeveralWriters = drafts.filter(isWriter).length > 1;
  }

  async decide(draft: Draft): Promise<void> {
    const { chain, after = [], worktree: inherited } = draft;
    const { cwd, options, remote } = chain[0] as Request;
    if (remote && this.applies) throw misuse('--apply lands in your files, and --repo works on a remote', 'Use --pr');
    if (remote) return void this.places.push({ startsLate: false, writesInPlace: false });
    const [writes, inputs] = [isWriter(draft), after.map((index) => this.places[index] as Place)];
    const demand = options.queue
      ? '--queue'
      : options.worktree
        ? '--worktree'
        : this.applies && writes
          ? '--apply'
          : undefined;
    const buildsOnWorktree = inputs.some(({ repository }) => repository);
    // A setup would change the files of one that may only read.
    const prefers = !options.in_place && (writes ? this.hasSeveralWriters : options.setup !== undefined);
    const found = !inherited && (demand || buildsOnWorktree || prefers) ? await this.repositoryOf(cwd) : undefined;
    if (demand && typeof found === 'string')
      throw misuse(`${demand} needs git, and ${found}`, `Run \`git init\` there first, or leave ${demand} out`);
    const repository = typeof found === 'object' ? found : undefined;
    if (repository && options.in_place)
      throw misuse(
        `--in-place contradicts ${demand ?? 'coming after a task in a worktree, whose changes it would not see'}`,
        'Leave --in-place out',
      );
    if (repository && options.resume)
      throw misuse('A session that began in another folder cannot go on in a worktree', 'Add --in-place');
    const startsLate = inputs.some((input) => input.startsLate || input.writesInPlace);
    this.places.push({ repository, startsLate, writesInPlace: writes && !repository });
  }

  /** Or why the folder cannot have a worktree. */
  private async repositoryOf(cwd: string): Promise<Repository | string> {
    const known = this.repositories.get(cwd);
    if (known) return known;
    const repository = findRepository(cwd);
    const isIgnored = repository && (await isIgnoredFolder(repository, cwd));
    const found = !repository ? `${cwd} is in no git repository` : isIgnored ? `git ignores ${cwd}` : repository;
    this.repositories.set(cwd, found);
    return found;
  }
}

async function baseOf(repository: Repository): Promise<string> {
  try {
    return await takeBase(await Objects.of(repository.commonDir), repository);
  } catch (error) {
    if (error instanceof SubagentError) throw error;
    const detail = `No worktree can be made of ${repository.root}: ${oneLine(messageOf(error), 600)}`;
    throw new SubagentError('unsupported', detail, 'Mend the repository, or add --in-place');
  }
}
