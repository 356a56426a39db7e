import type { Row } from '../../server/shapes.js';
import { byAge } from '../api/use-rows.js';

export interface Spot {
  row: Row;
  column: number;
  /** From the top, in nodes. */
  place: number;
  inputs: Spot[];
}

/** Each task stands right of all that it waits for, and as near to their height as there is room. */
export function layOut(rows: Row[]): Spot[] {
  const spots = new Map(
    rows.toSorted(byAge).map((row): [string, Spot] => [row.key, { row, column: 0, place: 0, inputs: [] }]),
  );
  for (const spot of spots.values()) {
    const { sender, after = [] } = spot.row;
    spot.inputs = (sender ? [sender] : after).flatMap((key) => spots.get(key) ?? []);
  }
  const placed = new Set<Spot>();
  for (let left = [...spots.values()], column = 0; left.length > 0; column++) {
    const ready = left.filter(({ inputs }) => inputs.every((input) => placed.has(input)));
    // A plan has no cycle, but damaged state must not hang the page.
    const next = (ready.length > 0 ? ready : left).map((spot) => ({ spot, wish: wishOf(spot) }));
    let free = 0;
    for (const { spot, wish } of next.sort((a, b) => a.wish - b.wish)) {
      Object.assign(spot, { column, place: Math.max(free, wish) });
      free = spot.place + 1;
      placed.add(spot);
    }
    left = left.filter((spot) => !placed.has(spot));
  }
  makeRoomForFans([...placed]);
  return [...placed];
}

/** A task moves down to the first of those that wait for it alone, so that wide fans do not cross. */
function makeRoomForFans(spots: Spot[]): void {
  const columns: Spot[][] = [];
  for (const spot of spots) columns[spot.column] = [...(columns[spot.column] ?? []), spot];
  const fanTops = new Map<Spot, number>();
  for (const column of columns.reverse()) {
    let free = 0;
    for (const spot of column) {
      spot.place = Math.max(free, spot.place, fanTops.get(spot) ?? 0);
      free = spot.place + 1;
      const [only, second] = spot.inputs;
      if (only && !second && !fanTops.has(only)) fanTops.set(only, spot.place);
    }
  }
}

/** After many inputs it stays near the first, where it is seen without scrolling. */
function wishOf({ inputs }: Spot): number {
  const first = inputs
    .map(({ place }) => place)
    .sort((a, b) => a - b)
    .slice(0, 4);
  return first.reduce((sum, place) => sum + place, 0) / (first.length || 1);
}
