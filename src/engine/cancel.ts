import { setTimeout as sleep } from 'node:timers/promises';
import { isFinished, type Task } from '../model/task.js';
import { sentBy } from '../model/team.js';
import { bestEffort } from '../os/files.js';
import { killTree, killTrees, wake } from '../os/kill.js';
import { leaveRequest, readRequests } from '../store/inbox.js';
import { checkOwner, currentTenure } from '../store/owners.js';
import { awaitTasks } from './await-tasks.js';
import { glance, type Observation, observe } from './observe.js';
import { newTakeOver, type TakeOver } from './take-over.js';

/** Stopping takes 7 s at worst. Past this, the supervisor is out of our reach. */
const PATIENCE_MS = 20_000;
/** For each task, on a slow disk. */
const RECORDING_MS = 5;

/** Stops the tasks and all that they started, and returns when that is on record. */
export async function cancelTasks(named: string[]): Promise<void> {
  const found = new Set(named);
  const unfinished: Task[] = [];
  const applying = new Set<string>();
  for (const key of found) {
    const seen = await observe(key).catch(() => cancelDamaged(key));
    for (const message of seen ? sentBy(seen.task) : []) found.add(message);
    if (seen && !isFinished(seen.task.state)) unfinished.push(seen.task);
    if (seen?.task.applies) applying.add(seen.task.group);
  }
  const keys = [...found];
  // Those that wait come first, or they would take the slots that the others give up, or be skipped for an input.
  unfinished.reverse().sort((a, b) => Number(a.state.phase === 'running') - Number(b.state.phase === 'running'));
  for (const { group, key } of unfinished) leaveRequest(group, `request-cancel-${key}`);
  for (const group of applying) bestEffort(() => leaveRequest(group, 'request-stop-apply'));
  const takeOver = newTakeOver();
  const onRound = async (pending: Observation[]): Promise<void> => {
    const isFirst = ({ task }: Observation, index: number): boolean => task.group !== pending[index - 1]?.task.group;
    const pressed = pending.filter((seen, index) => isFirst(seen, index) || seen.task.state.phase === 'running');
    await Promise.all(pressed.map((seen) => press(seen, takeOver)));
  };
  const goal = { isReached: ({ task }: Observation): boolean => isFinished(task.state) };
  await awaitTasks(keys, goal, { timeoutMs: PATIENCE_MS + RECORDING_MS * unfinished.length, onRound });
  await untilAnswered(
    unfinished.filter(({ key, group }) => key !== group),
    'cancel',
  );
  if (applying.size > 0)
    await (await import('./apply/group.js')).awaitLandings([...applying], { timeoutMs: PATIENCE_MS });
  // A task that completed may have left a server running.
  const attempts = keys.flatMap((key) => bestEffort(() => glance(key))?.task.attempts ?? []);
  await Promise.all(attempts.filter(({ left_container }) => left_container).map(({ tree }) => killTree(tree)));
  await killTrees(attempts.filter(({ outcome }) => outcome.phase === 'completed').map(({ tree }) => tree));
}

/** A supervisor clears a request once it has also dealt with the tasks that come after. */
export async function untilAnswered(tasks: Task[], verb: 'cancel' | 'approve'): Promise<void> {
  const asked = new Set(tasks.map(({ key }) => `request-${verb}-${key}`));
  const isOpen = (group: string): boolean =>
    [...readRequests(group)].some((request) => asked.has(request)) &&
    checkOwner(currentTenure(group)).liveness !== 'dead';
  for (const group of new Set(tasks.map((task) => task.group))) {
    for (let waited = 0; waited < PATIENCE_MS && isOpen(group); waited += 10) await sleep(10);
  }
}

/** A live supervisor still has the record in memory, and writes it anew. A lone task's group has its key. */
async function cancelDamaged(key: string): Promise<undefined> {
  const isSupervised = (): boolean => checkOwner(currentTenure(key)).liveness !== 'dead';
  if (isSupervised()) leaveRequest(key, `request-cancel-${key}`);
  for (let waited = 0; waited < PATIENCE_MS && isSupervised(); waited += 50) await sleep(50);
}

async function press({ task, supervisor }: Observation, takeOver: TakeOver): Promise<void> {
  if (supervisor) return wake(supervisor);
  // Where no supervisor can be started, as on a full disk, the agent is stopped from here.
  if (!(await takeOver(task.group)) && task.state.phase === 'running') await killTree(task.state.tree);
}
