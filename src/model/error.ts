export type ErrorCode =
  | 'invalid_usage'
  | 'invalid_config'
  | 'invalid_plan'
  | 'agent_not_found'
  | 'unsupported'
  | 'task_not_found'
  | 'task_exists'
  | 'untrusted_config'
  | 'sandboxed'
  | 'connection_or_auth_failure'
  | 'state_unwritable'
  | 'state_damaged'
  | 'limit_exceeded'
  | 'internal_error';

/** A refusal: what happened, and what to do next. */
export class SubagentError extends Error {
  override readonly name = 'SubagentError';

  constructor(
    readonly error: ErrorCode,
    readonly detail: string,
    readonly action: string,
  ) {
    super(detail);
  }

  toJSON(): { error: ErrorCode; detail: string; action: string } {
    return { error: this.error, detail: this.detail, action: this.action };
  }
}

export function misuse(detail: string, action: string): SubagentError {
  return new SubagentError('invalid_usage', detail, action);
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}

export function hasCode(thrown: unknown, ...codes: string[]): boolean {
  return codes.includes((thrown as NodeJS.ErrnoException | undefined)?.code ?? '');
}
