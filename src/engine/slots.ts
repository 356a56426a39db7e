import type { Request } from '../model/request.js';
import { nextRequest, type Task } from '../model/task.js';
import { awaitedBy, isMessage } from '../model/team.js';
import { bestEffort } from '../os/files.js';
import { nudge } from '../store/inbox.js';
import { checkOwner, type Tenure } from '../store/owners.js';
import {
  countSlots,
  listPools,
  listSlots,
  listTickets,
  moveSlot,
  type Slot,
  slotsChangedAt,
  type Ticket,
  takeSlot,
  takeTicket,
} from '../store/slots.js';
import { readTask } from '../store/tasks.js';
import { isAgentGone } from './agent-life.js';
import { ownDepth } from './nesting.js';

/** A slot that stays free this long goes to anyone: whoever is first in line may have been stopped. */
const UNCLAIMED_MS = 2000;
const SPREAD_WINDOW_MS = 1000;
const SPREAD_STEP_MS = 75;

/**
 * Takes the task's slots if it is this group's turn, and else leaves the group in the queue. Its agent's slot comes
 * first, so that a task which waits for that does not sit on one of the machine's.
 */
export function requestSlots(tenure: Tenure, task: Task, maxParallel: number): 'taken' | 'agent_busy' | 'machine_busy' {
  const [key, request] = [task.key, nextRequest(task)];
  const agentPool = `${machinePool()}-${request.agent}`;
  const hasAgentSlot = (): boolean =>
    listSlots(agentPool).some(({ holder }) => holder?.task === key && holder.epoch === tenure.epoch);
  if (request.agent_cap && !hasAgentSlot() && !requestSlot(agentPool, request.agent_cap, tenure, key))
    return 'agent_busy';
  return requestSlot(machinePool(), capFor(request, maxParallel), tenure, key) ? 'taken' : 'machine_busy';
}

/** Gives the task the slot of one that has finished, unless another group waits or a cap is in the way. */
export function passSlot(tenure: Tenure, from: string, task: Task, maxParallel: number): boolean {
  const [pool, request] = [machinePool(), nextRequest(task)];
  const tickets = listTickets(pool);
  if (request.agent_cap || tickets.some(({ group }) => group !== tenure.group)) return false;
  if (!moveSlot(pool, capFor(request, maxParallel), tenure, from, task.key)) return false;
  for (const ticket of tickets) ticket.discard();
  return true;
}

function capFor({ project_cap }: Request, maxParallel: number): number {
  return Math.min(maxParallel, project_cap ?? maxParallel);
}

/** For a caller that admits what it can of a group, in order, before there is a supervisor. */
export function slotTaker(
  tenure: Tenure,
  maxParallel: number,
  groupCap: number = maxParallel,
): (task: Task) => boolean {
  let room = groupCap;
  return (task) => {
    if (
      room <= 0 ||
      task.request.options.queue ||
      task.after ||
      task.needs_approval ||
      isMessage(task) ||
      awaitedBy(task).length > 0
    )
      return false;
    const isTaken = requestSlots(tenure, task, maxParallel) === 'taken';
    room = isTaken ? room - 1 : 0;
    return isTaken;
  };
}

/** Groups that have no slot come first, so a single run gets the next one however large a group is waiting. */
function lineOf(pool: string): Ticket[] {
  const tickets = listTickets(pool);
  const served = new Set(tickets.length > 1 ? listSlots(pool).map(({ holder }) => holder?.group) : []);
  return tickets.sort((a, b) => Number(served.has(a.group)) - Number(served.has(b.group)));
}

/** A group has one place in a queue, and goes to the back whenever it takes a slot or gives one up. */
function requestSlot(pool: string, cap: number, tenure: Tenure, task: string): boolean {
  const tickets = lineOf(pool);
  const place = tickets.findIndex(({ group, epoch }) => group === tenure.group && epoch === tenure.epoch);
  const isTurn = (place === -1 ? tickets.length : place) < cap - countSlots(pool);
  const mayJump = place !== -1 && Math.abs(Date.now() - slotsChangedAt(pool)) > UNCLAIMED_MS;
  if ((isTurn || mayJump) && takeSlot(pool, cap, tenure, task)) {
    if (place !== -1) leaveQueue(pool, tenure);
    return true;
  }
  if (place === -1) takeTicket(pool, tenure);
  return false;
}

export function leaveQueues(tenure: Tenure): void {
  for (const pool of listPools()) leaveQueue(pool, tenure);
}

function leaveQueue(pool: string, { group }: Tenure): void {
  const own = listTickets(pool).filter((ticket) => ticket.group === group);
  for (const ticket of own) ticket.discard();
  if (own.length > 0) wakeFirstInLine(pool);
}

/** Looks at every pool, since whoever recovers a task may not be as deep as whoever started it. */
export function releaseSlots(task: string): void {
  releaseSlotsOf((holder) => holder.task === task);
}

export function releaseSlotsOf(isDone: (holder: Required<Slot>['holder']) => boolean): void {
  for (const pool of listPools()) {
    const slots = listSlots(pool).filter(({ holder }) => holder && isDone(holder));
    for (const ticket of slots.length > 0 ? listTickets(pool) : [])
      if (ticket.group === slots[0]?.holder?.group) ticket.discard();
    for (const slot of slots) slot.release();
    if (slots.length > 0) wakeFirstInLine(pool);
  }
}

/** Frees what dead processes left behind: their slots, and their places at the head of a queue. */
export function reclaim(): void {
  for (const pool of listPools()) {
    for (const slot of listSlots(pool)) if (isStale(slot)) slot.release();
    for (const ticket of listTickets(pool)) {
      if (checkOwner(ticket).liveness !== 'dead') break;
      ticket.discard();
    }
  }
}

/** Starts in the same instant race on token refresh and on SQLite, so each waits a little for those just before it. */
export function spreadDelay(task: string): number {
  const slots = listSlots(machinePool()).sort((a, b) => a.takenAt - b.takenAt);
  const own = slots.findIndex(({ holder }) => holder?.task === task);
  const recent = slots.slice(0, Math.max(own, 0)).filter(({ takenAt }) => Date.now() - takenAt < SPREAD_WINDOW_MS);
  return Math.min(recent.length * SPREAD_STEP_MS, SPREAD_WINDOW_MS);
}

/** A slot follows the agent: it stays taken while the agent outlives its supervisor. */
function isStale({ holder }: Slot): boolean {
  if (!holder) return true;
  if (checkOwner(holder).liveness !== 'dead') return false;
  const task = bestEffort(() => readTask(holder.task));
  return task?.state.phase !== 'running' || isAgentGone(task, task.state);
}

function wakeFirstInLine(pool: string): void {
  const [first] = lineOf(pool);
  if (first) nudge(first.group);
}

/** Each depth of nesting has its own pools: otherwise workers that wait for their own workers would deadlock. */
function machinePool(): string {
  return String(ownDepth());
}
