import type { Summary } from './summary.js';

interface Found {
  happening: Summary['happenings'][number];
  row: Summary['row'];
}

/** The latest of these tasks' happenings, newest first. It never holds them all, which would swell the server. */
export function newestOf(
  summaries: Summary[],
  count: number,
  isWanted: (happening: Found['happening'], row: Found['row']) => boolean,
): Found[] {
  const newest = (some: Found[]): Found[] => some.sort((a, b) => b.happening.at - a.happening.at).slice(0, count);
  let [found, tooOld]: [Found[], number] = [[], Number.NEGATIVE_INFINITY];
  for (const { row, happenings } of summaries) {
    for (const happening of happenings.toReversed())
      if (happening.at > tooOld && isWanted(happening, row)) found.push({ happening, row });
    if (found.length <= 2 * count) continue;
    found = newest(found);
    tooOld = found.at(-1)?.happening.at ?? tooOld;
  }
  return newest(found);
}
