import { SubagentError } from '../model/error.js';
import type { Adapter } from './adapter.js';
import { claude } from './claude/index.js';
import { codex } from './codex/index.js';

const BUILT_IN = { claude, codex };

export type AgentName = keyof typeof BUILT_IN;

/** In the order in which a default is looked for. */
export const ADAPTERS: Adapter[] = Object.values(BUILT_IN);

export function adapterFor(name: string): Adapter {
  const adapter = ADAPTERS.find((candidate) => candidate.name === name.toLowerCase());
  if (adapter) return adapter;
  const known = ADAPTERS.map((candidate) => candidate.name).join(', ');
  throw new SubagentError('agent_not_found', `There is no agent named ${JSON.stringify(name)}`, `Use one of ${known}`);
}
