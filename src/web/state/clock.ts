import { Cell, useCell } from './cell.js';

/** One timer, so that all clocks move together. */
const ticks = new Cell(0);
setInterval(() => ticks.set(ticks.value + 1), 1000);

export function useNow(): number {
  useCell(ticks);
  return Date.now();
}
