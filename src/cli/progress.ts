import { activityOf } from '../engine/activity.js';
import type { Observation } from '../engine/observe.js';
import { nextRequest } from '../model/task.js';
import { cut, oneLine } from '../model/text.js';

const NO_WRAP = '\x1b[?7l';
const WRAP = '\x1b[?7h';
const CLEAR_BELOW = '\x1b[J';

/** A line on stderr for each task that is still awaited, redrawn in place. */
export class Progress {
  private lineCount = 0;

  async show(pending: Observation[]): Promise<void> {
    const room = Math.max(1, (process.stderr.rows || 24) - 2);
    const sorted = pending.toSorted(
      (a, b) => Number(b.task.state.phase === 'running') - Number(a.task.state.phase === 'running'),
    );
    const lines = await Promise.all(sorted.slice(0, room).map(describe));
    if (pending.length > room) lines.push(`and ${pending.length - room} more`);
    this.draw(lines);
  }

  clear(): void {
    if (this.lineCount > 0) this.draw([]);
  }

  private draw(lines: string[]): void {
    const up = this.lineCount > 0 ? `\x1b[${this.lineCount}A` : '';
    const text = lines.map((line) => `${cut(line, (process.stderr.columns || 80) - 1)}\n`).join('');
    // Wide characters could wrap a line, and the next draw would then start too low.
    process.stderr.write(`\r${up}${CLEAR_BELOW}${NO_WRAP}${text}${WRAP}`);
    this.lineCount = lines.length;
  }
}

/** The time since then, as 1:05. */
export function clockOf(since: number): string {
  const seconds = Math.max(0, Math.floor((Date.now() - since) / 1000));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
}

async function describe({ task }: Observation): Promise<string> {
  const { state } = task;
  const head = `${task.name ?? task.key}  ${(task.gate !== 'review' && task.team?.member) || nextRequest(task).agent}${task.item ? `  ${oneLine(task.item, 40)}` : ''}`;
  if (state.phase !== 'running') return `${head}  ${state.phase}`;
  return `${head}  running ${clockOf(state.started_at)}  ${(await activityOf(task, state).catch(() => undefined))?.activity ?? ''}`;
}
