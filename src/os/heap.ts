import { setFlagsFromString } from 'node:v8';

/** V8 grows its young generation to 32 MB in a busy process, and each fork must then copy more. */
export function keepHeapSmall(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
  // And the old generation to four times what is alive in it.
  setFlagsFromString('--heap-growing-percent=30');
}
