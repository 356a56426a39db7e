import { currentAttempt } from '../model/task.js';
import { followJournal } from '../store/journal.js';
import { attemptFolder, groupFolder, taskFolder } from '../store/paths.js';
import type { Glance } from './observe.js';

type Pending = Map<string, Glance>;

/**
 * Chooses which of the awaited tasks to read again. Under a live supervisor those are the group's first, the running
 * ones, a team's and those in its journal, so that a round costs the same for ten tasks as for ten thousand.
 */
export class Lookout {
  private readonly journals = new Map<string, () => string[]>();

  due(pending: Pending): string[] {
    const firsts = firstsOf(pending);
    const due = [...firsts.values()].map(({ task }) => task.key);
    for (const [key, { task }] of pending) {
      if (task.state.phase === 'running' || task.team || firsts.get(task.group)?.care !== 'supervisor') due.push(key);
    }
    for (const [group, { task }] of firsts) {
      if (group === task.key) continue;
      const journal = this.journals.get(group) ?? followJournal(group);
      this.journals.set(group, journal);
      for (const key of journal()) if (pending.has(key)) due.push(key);
    }
    return [...new Set(due)];
  }

  folders(pending: Pending, withOutput: boolean): string[] {
    const own = [...firstsOf(pending)].flatMap(([group, { task }]) => [
      taskFolder(task.key),
      ...(group === task.key ? [] : [groupFolder(group)]),
    ]);
    const writing = withOutput ? [...pending.values()].filter(({ task }) => task.state.phase === 'running') : [];
    return [...own, ...writing.map(({ task }) => attemptFolder(task.key, currentAttempt(task)))];
  }
}

function firstsOf(pending: Pending): Pending {
  const firsts: Pending = new Map();
  for (const seen of pending.values()) if (!firsts.has(seen.task.group)) firsts.set(seen.task.group, seen);
  return firsts;
}
