import type { AgentOptions } from '../../model/options.js';
import type { Session } from '../../model/task.js';
import { flag } from '../arguments.js';

/** Claude Code's flags for these options, which CodeBuddy has adopted. */
export function modelArgs({ model, fallback_model, effort, own_agent, max_turns }: AgentOptions): string[] {
  return [
    ...flag('--model', model),
    ...flag('--fallback-model', fallback_model),
    ...flag('--effort', effort),
    ...flag('--agent', own_agent),
    ...flag('--max-turns', max_turns),
  ];
}

export function sessionArgs(session: Session | undefined): string[] {
  if (!session) return [];
  if (session.mode === 'new') return ['--session-id', session.id];
  return ['--resume', session.id, ...(session.mode === 'fork' ? ['--fork-session'] : [])];
}
