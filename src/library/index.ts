export type {
  AgentReply,
  CleanupReply,
  LogEvent,
  PersonaReply,
  UndoReply,
  UsageReply,
  WorkerReply,
} from '../api/replies.js';
export type { ApplyReply, SeveralReply, Status, TaskReply } from '../api/response.js';
export { type ErrorCode, SubagentError } from '../model/error.js';
export type { Usage } from '../model/usage.js';
export * from './events.js';
export type { Ids } from './options.js';
export type { DryRunReply, Reply } from './replies.js';
export * from './starting.js';
export * from './tending.js';
