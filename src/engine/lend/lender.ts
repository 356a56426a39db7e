import { type Demand, demandOf, keyOfDemand } from '../../model/lending.js';
import type { Task } from '../../model/task.js';
import { fitting } from '../../queue/roster.js';
import { saveQueueNotes } from '../../store/queue-notes.js';
import type { Borrowers, Owned } from '../run-context.js';
import { Desk } from './desk.js';
import { LoanRun } from './loan-run.js';

/** Lends a group's attempts to the workers of their queues. */
export class Lender implements Borrowers {
  private readonly desks = new Map<string, Desk>();
  private noted?: string;

  constructor(
    private readonly group: string,
    private readonly onChange: () => void,
  ) {}

  /** No more is put in the queue than its workers can run at once, so that the group's caps hold, and other groups get turns. */
  hasRoom(demand: Demand, underWay: Task[]): boolean {
    const places = fitting(this.deskFor(demand).workers, demand).reduce(
      (sum, { max_parallel }) => sum + max_parallel,
      0,
    );
    const isAlike = (other: Demand | undefined): boolean =>
      other !== undefined && keyOfDemand(other) === keyOfDemand(demand);
    return underWay.map(demandOf).filter(isAlike).length < places;
  }

  attempt(owned: Owned, mayStart: boolean): Promise<void> {
    const demand = demandOf(owned.task) as Demand;
    return new LoanRun(owned, this.deskFor(demand), demand, mayStart).run();
  }

  async close(beforeWait: () => void): Promise<void> {
    await Promise.all([...this.desks.values()].map((desk) => desk.close(beforeWait)));
  }

  private deskFor(demand: Demand): Desk {
    const desk = this.desks.get(demand.queue) ?? new Desk(demand.queue, this.group, () => this.takeNews());
    this.desks.set(demand.queue, desk);
    desk.note(demand);
    return desk;
  }

  private takeNews(): void {
    const notes = Object.assign({}, ...[...this.desks.values()].map((desk) => desk.notes));
    if (JSON.stringify(notes) !== this.noted) saveQueueNotes(this.group, notes);
    this.noted = JSON.stringify(notes);
    this.onChange();
  }
}
