import { setFlagsFromString } from 'node:v8';

/** V8 grows its young generation to 32 MB in a busy process, and each fork must then copy more. */
export function keepHeapSmall(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
}
