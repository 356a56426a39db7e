// Slots are counted per depth of nesting: otherwise workers that wait for their own workers would deadlock.
import { MAX_DEPTH } from '../model/limits.js';
import { bestEffort } from '../os/files.js';
import { agentLiveness } from '../os/process-tree.js';
import { nudge } from '../store/inbox.js';
import { checkOwner, type Tenure } from '../store/owners.js';
import { countSlots, listSlots, listTickets, type Slot, slotsChangedAt, takeSlot, takeTicket } from '../store/slots.js';
import { readTask } from '../store/tasks.js';
import { ownDepth } from './nesting.js';

/** A slot that stays free this long goes to anyone: whoever is first in line may have been stopped. */
const UNCLAIMED_MS = 2000;
const SPREAD_WINDOW_MS = 1000;
const SPREAD_STEP_MS = 75;

/**
 * Takes a slot if it is this group's turn, and else leaves the group in the queue. A group has one place there
 * and goes to the back after each slot, so a large one cannot starve a single run.
 */
export function requestSlot(tenure: Tenure, task: string, cap: number): boolean {
  const depth = ownDepth();
  const tickets = listTickets(depth);
  const place = tickets.findIndex(({ group, epoch }) => group === tenure.group && epoch === tenure.epoch);
  const isTurn = (place === -1 ? tickets.length : place) < cap - countSlots(depth);
  const mayJump = place !== -1 && Math.abs(Date.now() - slotsChangedAt(depth)) > UNCLAIMED_MS;
  if ((isTurn || mayJump) && takeSlot(depth, cap, tenure, task)) {
    if (place !== -1) leaveQueue(tenure);
    return true;
  }
  if (place === -1) takeTicket(depth, tenure);
  return false;
}

export function leaveQueue({ group }: Tenure): void {
  for (const ticket of listTickets(ownDepth())) if (ticket.group === group) ticket.discard();
  wakeFirstInLine(ownDepth());
}

/** Looks at every depth, since whoever recovers a task may not be as deep as whoever started it. */
export function releaseSlots(task: string): void {
  for (let depth = 0; depth < MAX_DEPTH; depth++) {
    const slots = listSlots(depth).filter(({ holder }) => holder?.task === task);
    for (const slot of slots) slot.release();
    if (slots.length > 0) wakeFirstInLine(depth);
  }
}

/** Frees what dead processes left behind: their slots, and their places at the head of the queue. */
export function reclaim(): void {
  const depth = ownDepth();
  for (const slot of listSlots(depth)) if (isAbandoned(slot)) slot.release();
  for (const ticket of listTickets(depth)) {
    if (checkOwner(ticket).liveness !== 'dead') break;
    ticket.discard();
  }
}

/** Starts in the same instant race on token refresh and on SQLite, so each waits a little for those just before it. */
export function spreadDelay(task: string): number {
  const slots = listSlots(ownDepth()).sort((a, b) => a.takenAt - b.takenAt);
  const own = slots.findIndex(({ holder }) => holder?.task === task);
  const recent = slots.slice(0, Math.max(own, 0)).filter(({ takenAt }) => Date.now() - takenAt < SPREAD_WINDOW_MS);
  return Math.min(recent.length * SPREAD_STEP_MS, SPREAD_WINDOW_MS);
}

/** A slot follows the agent: it stays taken while the agent outlives its supervisor. */
function isAbandoned({ holder }: Slot): boolean {
  if (!holder) return true;
  if (checkOwner(holder).liveness !== 'dead') return false;
  const state = bestEffort(() => readTask(holder.task))?.state;
  return state?.phase !== 'running' || agentLiveness(state.tree) === 'dead';
}

function wakeFirstInLine(depth: number): void {
  const [first] = listTickets(depth);
  if (first) nudge(first.group);
}
