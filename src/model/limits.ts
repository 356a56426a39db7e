const MB = 1024 * 1024;

export const MAX_PROMPT_BYTES = 10 * MB;
export const MAX_PLAN_BYTES = 20 * MB;
/** Those that differ. */
export const MAX_GROUP_PROMPT_BYTES = 120 * MB;
/** Lines and tokens together: room for 10,000 tasks of 10 keys each. */
export const MAX_YAML_PIECES = 1_000_000;
export const MAX_YAML_DEPTH = 100;
/** What the aliases of one file stand for. */
export const MAX_ALIASED_BYTES = 100 * MB;
export const MAX_GROUP_TASKS = 10_000;
export const MAX_DEPENDENCIES = 200_000;
/** Each goes into one variable, which Linux allows 128 kB. */
export const MAX_ITEM_BYTES = 100_000;
export const MAX_GIVEN_ENV_BYTES = 100_000;
/** Less than any CLI takes on stdin, so that none can cut it. */
export const MAX_REVIEWED_BYTES = 5 * MB;
export const MAX_UNCOMMITTED_BYTES = 1024 * MB;
/** Of a project's files, and of one change. Redis holds them in memory on their way. */
export const MAX_QUEUED_BYTES = 256 * MB;
export const MAX_LOG_BYTES = 1024 * MB;
export const MAX_LINE_BYTES = 64 * MB;
/** A worker may start workers; those may not. */
export const MAX_DEPTH = 2;
