import { SubagentError } from '../model/error.js';
import type { Brief } from './brief.js';

/** The briefs in their own order, except that each comes after those that it waits for. */
export function inOrder(briefs: Brief[]): Brief[] {
  const invalid = (brief: Brief, key: string, problem: string): SubagentError =>
    brief.blame(new SubagentError('invalid_usage', problem, ''), key);
  const byId = new Map<string, Brief>();
  for (const brief of briefs) {
    if (brief.id !== undefined && byId.has(brief.id)) throw invalid(brief, 'id', 'an earlier task has this id');
    if (brief.id !== undefined) byId.set(brief.id, brief);
  }
  const ordered = new Set<Brief>();
  for (const first of briefs) {
    // The way from `first` to the brief in hand, each with how many of its inputs have been looked at.
    const way = ordered.has(first) ? [] : [{ brief: first, next: 0 }];
    const onWay = new Set([first]);
    for (let last = way.at(-1); last; last = way.at(-1)) {
      const id = last.brief.after[last.next++];
      if (id === undefined) {
        ordered.add(last.brief);
        way.pop();
        continue;
      }
      const input = byId.get(id);
      if (!input)
        throw invalid(last.brief, 'after', `it waits for ${id}, and no task has that id${nearMiss(id, byId)}`);
      if (ordered.has(input)) continue;
      if (onWay.has(input)) {
        const circle = way.slice(way.findIndex(({ brief }) => brief === input)).map(({ brief }) => brief.id);
        throw invalid(last.brief, 'after', `there is a cycle: ${[...circle.slice(0, 20), id].join(' waits for ')}`);
      }
      onWay.add(input);
      way.push({ brief: input, next: 0 });
    }
  }
  return [...ordered];
}

function nearMiss(id: string, byId: Map<string, Brief>): string {
  const meant = byId.keys().find((known) => known.toLowerCase() === id.toLowerCase());
  return meant ? `; did you mean ${meant}?` : '';
}
