import { ACCESS_LEVELS, type Access } from '../model/access.js';

/** How many workers stand above this process: 0 for a person or a primary agent. */
export function ownDepth(): number {
  return Math.max(0, Math.floor(Number(process.env.SUBAGENT_DEPTH)) || 0);
}

/** The most that this process may give to a worker. */
export function ownAccess(): Access {
  return ACCESS_LEVELS.find((level) => level === process.env.SUBAGENT_ACCESS) ?? 'full';
}

/** Where this worker was started, whichever folder it has changed to since. */
export function ownFolder(): string | undefined {
  return process.env.SUBAGENT_FOLDER;
}

export function nestingVariables(access: Access, folder: string): Record<string, string> {
  return { SUBAGENT_DEPTH: String(ownDepth() + 1), SUBAGENT_ACCESS: access, SUBAGENT_FOLDER: folder };
}
