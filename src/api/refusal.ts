import { asSandboxError } from '../engine/sandbox.js';
import { hasCode, messageOf, SubagentError } from '../model/error.js';
import { NO_EXTRAS } from '../model/extras.js';
import { asStateError } from '../store/format.js';

/** Whatever a command throws reaches its caller as our one kind of error. */
export function refusalOf(thrown: unknown): SubagentError {
  if (thrown instanceof SubagentError) return thrown;
  if (hasCode(thrown, NO_EXTRAS))
    return new SubagentError('unsupported', messageOf(thrown), 'Copy it from dist/, along with the bundle');
  const action = 'Check `subagent-cli status` before you try again, and please report this';
  return (
    asSandboxError(thrown) ?? asStateError(thrown) ?? new SubagentError('internal_error', messageOf(thrown), action)
  );
}
