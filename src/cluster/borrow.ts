// From a job to a task of this machine's own engine, with this machine's profiles and logins.

import { join } from 'node:path';
import { envOf } from '../api/chain.js';
import { choose } from '../api/choose.js';
import { followsTask } from '../api/follows.js';
import { agentOptionsOf, prepare } from '../api/request.js';
import { readVariables } from '../api/variables.js';
import { loadSetup } from '../config/load.js';
import { submit } from '../engine/submit.js';
import { type Access, isWider, wantsRead } from '../model/access.js';
import { misuse } from '../model/error.js';
import { ID_PATTERN } from '../model/id.js';
import { ACCESS_KEYS, isolationOf, mergeOptions, without } from '../model/merge.js';
import { AGENT_OPTIONS, type DefaultableOptions, NO_WORK_OPTIONS } from '../model/options.js';
import { isWithin } from '../model/path.js';
import { identify } from '../os/identity.js';
import type { Job } from '../queue/protocol.js';
import { keyOfName } from '../store/names.js';
import { isObjectId } from '../workspace/packs.js';
import { borrowedProject, type Seat } from './seats.js';
import { superviseHere } from './supervision.js';

/** What a worker has been started to do. */
export interface Offer {
  root: string;
  agents: string[];
  access: Access;
  max_parallel: number;
}

/** The queue that a job came by says what it needs, and this does not rely on that. */
export function checkJob({ agent, options, setup, project, seat, trees }: Job, offer: Offer): void {
  if (![project, seat].every((name) => ID_PATTERN.test(name)) || ![trees.start, trees.work].every(isObjectId))
    throw misuse('The job is damaged', 'Run it again');
  const runsCommands = setup || options.setup || options.verify;
  if (
    offer.agents.includes(agent) &&
    !isWider(options.access, offer.access) &&
    !(runsCommands && offer.access === 'read')
  )
    return;
  throw misuse(
    `It takes ${offer.agents.join(', ')} with ${offer.access} access, and this job needs more`,
    'Start a worker that takes it',
  );
}

/** Starts the job, and returns its task's key. */
export async function borrow(
  job: Job,
  { before, worktree }: Seat,
  { root, max_parallel, access: most }: Offer,
): Promise<string> {
  const setup = await loadSetup(root);
  const within = (path: string): string => {
    if (isWithin(worktree.root, join(worktree.root, path))) return join(worktree.root, path);
    throw misuse(`${path} is outside the project`, 'Leave it out');
  };
  const own = (await choose(setup, job.agent, {})).options;
  const sent = Object.entries(job.options).filter(([key]) => key in AGENT_OPTIONS);
  const asked: DefaultableOptions = without(Object.fromEntries(sent), ['files', 'add_dir', ...ACCESS_KEYS]);
  // A profile's own narrower access and its isolation are the choices of this machine's owner.
  const access = wantsRead(own) ? 'read' : job.options.access;
  const { verify, setup: setupCommand } = job.options;
  const granted = access === job.options.access ? asked : mergeOptions(asked, { access });
  const given = { ...granted, ...NO_WORK_OPTIONS, access, verify, setup: setupCommand, ...isolationOf(own) };
  const { agent, instructions, options } = await choose(setup, job.agent, { ...given, on_limit: 'fail' });
  const stored = agentOptionsOf(options);
  const add_dir = [...(stored.add_dir ?? []), ...job.add_dir.map(within)];
  const prepared = await prepare({
    ...{ agent, setup, root, cwd: within(job.cwd), variables: readVariables() },
    options: add_dir.length > 0 ? { ...stored, add_dir } : stored,
    instructions: job.instructions ?? instructions,
    remote: job.is_foreign ? { url: '', id: '' } : undefined,
  });
  if (isWider(prepared.request.access, most))
    throw misuse(`It gives no more than ${most} access`, 'Start a worker that does');
  const draft = {
    ...{ prompt: job.prompt, chain: [prepared.request], item: job.item, gate: job.step, worktree },
    follows: before && followsTask(before),
    is_borrowed: true as const,
  };
  const project = borrowedProject();
  const submission = {
    ...{ project, name: job.seat, drafts: [draft], givenEnv: envOf([prepared]), maxParallel: max_parallel },
    settings: { attendant: identify(process.pid) },
    handOver: superviseHere,
  };
  const group = await submit(submission, new Map([[job.seat, keyOfName(project, job.seat)]]));
  if (!group) throw new Error('another job has taken its folder');
  return group.key;
}
