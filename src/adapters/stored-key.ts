import { SubagentError } from '../model/error.js';
import type { Request } from '../model/request.js';
import type { Surroundings } from './adapter.js';

/** In JSON or in a `.env` file. A reference to a variable is no key, as we control the variables. */
const WRITTEN_OUT_KEY =
  /^(?!\s*(#|\/\/)).*(api_?key(helper)?|auth_token|bearerToken)"?\s*[:=]\s*["']?(?!null)[\w/.~-]/im;

export function fileWithKey(files: string[], { read }: Surroundings): string | undefined {
  return files.find((file) => WRITTEN_OUT_KEY.test(read(file) ?? ''));
}

/** For a key in the CLI's own files, which it would send although we hide the variables. */
export function refuseStoredKey({ agent, is_redirected }: Request, place: string | undefined): void {
  if (!place) return;
  const harm = is_redirected ? `send it to the server of ${agent}` : 'use it in spite of --no-api-key';
  throw new SubagentError(
    'unsupported',
    `There is a key in ${place}, and the CLI would ${harm}`,
    'Move that key to an environment variable or a profile',
  );
}
