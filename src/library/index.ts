export type { AgentReply, CleanupReply, DryRun, LogEvent, PersonaReply, UsageReply } from '../api/replies.js';
export type { ApplyReply, SeveralReply, Status, TaskReply } from '../api/response.js';
export { type ErrorCode, SubagentError } from '../model/error.js';
export type { Usage } from '../model/usage.js';
export * from './events.js';
export * from './starting.js';
export * from './tending.js';
