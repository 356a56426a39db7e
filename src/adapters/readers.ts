import type { Request } from '../model/task.js';
import type { StreamReader } from './adapter.js';
import { readClaude } from './claude/stream.js';
import { readCodex } from './codex/stream.js';
import type { AgentName } from './registry.js';

// Apart from the registry, so that starting a task does not load the readers, nor `status` the commands.
const READERS: Record<AgentName, (request: Request, now: () => number) => StreamReader> = {
  claude: readClaude,
  codex: readCodex,
};

/** `now` dates reset times such as "at 2 PM". */
export function readerFor(request: Request, now: () => number): StreamReader {
  return READERS[request.agent as AgentName](request, now);
}
