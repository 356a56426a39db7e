import { adapterOf } from '../adapters/registry.js';
import { buildCommand, enclosureFor } from '../engine/command.js';
import { envKeyOf } from '../engine/given-env.js';
import type { Draft } from '../engine/submit.js';
import type { Request } from '../model/request.js';
import { findSecrets, mask } from '../model/secrets.js';
import { requestFor } from '../model/step.js';
import type { Session, Task } from '../model/task.js';
import { fillPrompt } from '../model/template.js';
import { briefly } from '../model/text.js';
import { attemptFile, attemptFolder, worktreeFolder } from '../store/paths.js';
import { DEFAULT_MAX_CHARS } from './bound.js';
import type { Job } from './draft.js';
import type { DryRun, Launch, Step } from './replies.js';

/** The tasks come in an order in which they can run. */
export async function dryRun(job: Job, maxChars: number = DEFAULT_MAX_CHARS): Promise<DryRun> {
  const { drafts, isGroup } = job;
  const tasks: Step[] = [];
  let room = (maxChars || Number.POSITIVE_INFINITY) - 100;
  for (const draft of drafts) {
    const step = await stepOf(draft, job);
    if (!isGroup) return step;
    room -= JSON.stringify(step).length + 1;
    if (room < 0 && tasks.length > 0) break;
    tasks.push(step);
  }
  return { count: drafts.length, tasks, omitted: drafts.length - tasks.length || undefined };
}

async function stepOf(draft: Draft, { drafts, givenEnv, isGroup }: Job): Promise<Step> {
  const { name, item, after, reviewer, needs_approval, chain } = draft;
  const worktree = draft.worktree && { key: 'TASK', path: worktreeFolder('TASK'), ...draft.worktree };
  const launch = (request: Request): Promise<Launch> =>
    launchOf(requestFor({ request, worktree, item } as Task, undefined), givenEnv[envKeyOf(request)] ?? {}, {
      key: 'TASK',
      group: 'TASK',
      worktree,
    } as Task);
  const [first, ...rest] = await Promise.all(chain.map(launch));
  const members = draft.team?.roster
    ?.slice(1)
    .map(async ({ name, chain }) => ({ member: name, ...(await launch(chain[0] as Request)) }));
  const { options, remote } = chain[0] as Request;
  const { setup = worktree?.setup, verify, issue, pr, isolation, queue } = options;
  return {
    task_id: name,
    item: item && briefly(item),
    prompt: isGroup ? briefly(fillPrompt(draft.prompt, item, () => undefined)) : undefined,
    after: after?.map((index) => drafts[index]?.name ?? ''),
    ...(first as Launch),
    ...{ worktree: worktree && true, setup, verify, review: reviewer?.agent, approval: needs_approval },
    ...{ repo: remote?.url, issue, pr, isolation, queue },
    fallback: rest.length > 0 ? rest : undefined,
    team: members && (await Promise.all(members)),
  };
}

async function launchOf(request: Request, env: Record<string, string>, task: Task): Promise<Launch> {
  if (request.options.queue)
    return { agent: request.agent, access: request.access, command: [], cwd: request.cwd, env: [] };
  const place = {
    session: askedSession(request),
    scratch: attemptFile('TASK', 1, 'scratch'),
    promptFile: attemptFile('TASK', 1, 'prompt'),
  };
  const adapter = await adapterOf(request);
  const occasion = { request, adapter, given: env, marker: 'MARKER', folder: attemptFolder('TASK', 1), isDry: true };
  const { command, setNames } = buildCommand(adapter, request, place, env, await enclosureFor(task, occasion));
  const words = [...(request.custom?.args ?? []), ...(request.leading_args ?? [])];
  const filledIn =
    words
      .join()
      .match(/(?<=\$\{)\w+(?=\})/g)
      ?.flatMap((name) => process.env[name] ?? []) ?? [];
  const secrets = [...filledIn, ...[process.env, env].flatMap(findSecrets)];
  const access = request.custom && request.access !== 'full' ? 'unenforced' : request.access;
  return {
    agent: request.agent,
    access,
    command: command.map((word) => mask(word, secrets)),
    cwd: request.cwd,
    env: setNames,
  };
}

function askedSession({ options: { resume, fork_session, session_id } }: Request): Session | undefined {
  if (resume) return { id: resume, mode: fork_session ? 'fork' : 'resume' };
  return session_id ? { id: session_id, mode: 'new' } : undefined;
}
