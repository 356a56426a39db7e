/** Beside the bundle, with the code that only `serve`, `worker` and `--queue` need. */
export const EXTRAS_FILE = 'subagent-cli-extras.json';

/** The `code` of the error that an import of it gives without that file. */
export const NO_EXTRAS = 'ERR_NO_EXTRAS';
