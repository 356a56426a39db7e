import type { Verb } from './verb.js';

/** Only the verb that was typed is loaded. */
export const VERBS = new Map<string, () => Promise<{ verb: Verb }>>([
  ['run', () => import('./commands/run.js')],
  ['wait', () => import('./commands/wait.js')],
  ['status', () => import('./commands/status.js')],
  ['result', () => import('./commands/result.js')],
  ['logs', () => import('./commands/logs.js')],
  ['send', () => import('./commands/send.js')],
  ['cancel', () => import('./commands/cancel.js')],
  ['resume', () => import('./commands/resume.js')],
  ['approve', () => import('./commands/approve.js')],
  ['apply', () => import('./commands/apply.js')],
  ['review', () => import('./commands/review.js')],
  ['chat', () => import('./commands/chat.js')],
  ['serve', () => import('./commands/serve.js')],
  ['worker', () => import('./commands/worker.js')],
  ['cleanup', () => import('./commands/cleanup.js')],
  ['agents', () => import('./commands/agents.js')],
  ['usage', () => import('./commands/usage.js')],
  ['install', () => import('./commands/install.js')],
  ['trust', () => import('./commands/trust.js')],
]);
