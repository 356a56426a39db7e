export const ERROR_OF_CAUSE = {
  auth: 'connection_or_auth_failure',
  network: 'connection_or_auth_failure',
  usage_limit: 'quota_exhausted',
  billing: 'quota_exhausted',
  rate_limit: 'quota_exhausted',
  budget: 'quota_exhausted',
  total: 'timeout',
  idle: 'timeout',
  server: 'agent_failed',
  model: 'agent_failed',
  max_turns: 'agent_failed',
  session: 'agent_failed',
  no_result: 'agent_failed',
  incompatible: 'agent_failed',
  output_limit: 'agent_failed',
  exit: 'agent_failed',
  schema: 'check_failed',
  permission: 'check_failed',
  verify: 'check_failed',
  review: 'check_failed',
  setup: 'check_failed',
  conflict: 'check_failed',
  publish: 'check_failed',
  lost: 'lost',
} as const;

export type Cause = keyof typeof ERROR_OF_CAUSE;

export interface Failure {
  cause: Cause;
  detail: string;
  reset_at?: string;
  /** Replaces the cause's usual next step. `{resume}` stands for the command that continues the task, `{resume all}` for its group. */
  action?: string;
  /** A clash with a parallel start, which a new start is likely to avoid. */
  transient?: boolean;
}

/** Thrown where an attempt cannot be started, for a reason that the task should fail with. */
export class StepFailure extends Error {
  constructor(readonly failure: Failure) {
    super(failure.detail);
  }
}
