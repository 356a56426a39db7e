import { asSandboxError } from '../engine/sandbox.js';
import { messageOf, SubagentError } from '../model/error.js';
import { asStateError } from '../store/format.js';

/** Whatever a command throws reaches its caller as our one kind of error. */
export function refusalOf(thrown: unknown): SubagentError {
  if (thrown instanceof SubagentError) return thrown;
  const action = 'Check `subagent-cli status` before you try again, and please report this';
  return (
    asSandboxError(thrown) ?? asStateError(thrown) ?? new SubagentError('internal_error', messageOf(thrown), action)
  );
}
