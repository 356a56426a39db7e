const MB = 1024 * 1024;

export const MAX_PROMPT_BYTES = 10 * MB;
export const MAX_LOG_BYTES = 1024 * MB;
export const MAX_LINE_BYTES = 64 * MB;
/** A worker may start workers; those may not. */
export const MAX_DEPTH = 2;
