import type { Session } from '../../model/task.js';

export function sessionArgs(session: Session | undefined): string[] {
  if (!session) return [];
  if (session.mode === 'new') return ['--session-id', session.id];
  return ['--resume', session.id, ...(session.mode === 'fork' ? ['--fork-session'] : [])];
}
