import type { Read } from './adapter.js';
import type { BuiltIn } from './registry.js';

export type Format = BuiltIn | 'acp' | 'text';

// Apart from the registry, so that starting a task does not load a reader, nor `status` a command.
const READERS: Record<Format, () => Promise<{ read: Read }>> = {
  claude: () => import('./claude/stream.js'),
  codex: () => import('./codex/stream.js'),
  opencode: () => import('./opencode/stream.js'),
  codebuddy: () => import('./codebuddy/stream.js'),
  gemini: () => import('./gemini/stream.js'),
  qwen: () => import('./qwen/stream.js'),
  copilot: () => import('./copilot/stream.js'),
  acp: () => import('./acp/stream.js'),
  text: () => import('./custom/text.js'),
};

export const FORMATS = Object.keys(READERS) as Format[];

/** The formats that tell a cost. Plain text does not even tell tokens. */
export const COSTED_FORMATS: string[] = ['claude', 'opencode', 'acp'] satisfies Format[];

export async function loadReader(format: string): Promise<Read> {
  return (await READERS[format as Format]()).read;
}
