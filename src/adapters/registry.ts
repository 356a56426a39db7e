import type { Request } from '../model/request.js';
import type { Adapter } from './adapter.js';

// Each loads on demand, so that a command pays for one CLI only.
const BUILT_IN = {
  claude: () => import('./claude/index.js'),
  codex: () => import('./codex/index.js'),
  opencode: () => import('./opencode/index.js'),
  codebuddy: () => import('./codebuddy/index.js'),
  gemini: () => import('./gemini/index.js'),
  qwen: () => import('./qwen/index.js'),
  copilot: () => import('./copilot/index.js'),
};

export type BuiltIn = keyof typeof BUILT_IN;

/** Also the names of their executables, in the order in which a default is looked for. */
export const BUILT_INS = Object.keys(BUILT_IN) as BuiltIn[];

export function isBuiltIn(name: string): name is BuiltIn {
  return Object.hasOwn(BUILT_IN, name);
}

/** `subagent-cli NAME run --agent X` gives X to this CLI, whose users know that flag as its own. */
export const HAS_OWN_AGENT_FLAG: BuiltIn = 'opencode';

export async function adapterOf({ cli, custom }: Pick<Request, 'cli' | 'custom'>): Promise<Adapter> {
  if (custom) return (await import('./custom/index.js')).customAdapter(custom, cli);
  return (await BUILT_IN[cli as BuiltIn]()).adapter;
}
