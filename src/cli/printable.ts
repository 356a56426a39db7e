import stripAnsi from 'strip-ansi';

/** Text that cannot move the cursor, retitle the window, reach the clipboard or reorder what is shown. */
export function printable(text: string): string {
  return stripAnsi(text).replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '');
}
