// Built by `npm run bundle`. An import of the bundle would have Node scan all of it for exports.
import { createRequire } from 'node:module';

export const { SubagentError, agents, apply, approve, cancel, cleanup, events, result, resume, review, run, send, status, usage, wait } = createRequire(import.meta.url)('./subagent-cli.cjs');
