import type { Invocation } from '../adapter.js';

/** Linux takes 128 KB in one argument. A `.cmd` shim takes 8,191 characters in all, and no line break. */
function fitsAnArgument(text: string, cwd: string): boolean {
  return cwd.startsWith('/') ? Buffer.byteLength(text) < 100_000 : /^[^\n]{1,2000}$/.test(text);
}

/** For a CLI that cannot add to its system prompt from a file. */
export function appendInstructions(text: string | undefined, cwd: string): Pick<Invocation, 'args' | 'beforePrompt'> {
  if (text !== undefined && fitsAnArgument(text, cwd)) return { args: [`--append-system-prompt=${text}`] };
  return { args: [], beforePrompt: text };
}
