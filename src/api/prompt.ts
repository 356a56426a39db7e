import { SubagentError } from '../model/error.js';
import { MAX_PROMPT_BYTES } from '../model/limits.js';

export async function readPromptFrom(typed: string | undefined, file: string | undefined): Promise<string> {
  if (typed !== undefined && file !== undefined) {
    throw new SubagentError('invalid_usage', 'There is both a prompt and a --prompt-file', 'Give only one of them');
  }
  const prompt =
    file === undefined ? (typed ?? '') : await (await import('./text-file.js')).readTextFile('--prompt-file', file);
  if (Buffer.byteLength(prompt) > MAX_PROMPT_BYTES) throw (await import('./text-file.js')).tooLarge('The prompt is');
  if (/\S/.test(prompt)) return prompt;
  const detail = file === undefined ? 'There is no prompt' : `The prompt in ${file} is empty`;
  throw new SubagentError(
    'invalid_usage',
    detail,
    'Put the prompt after `--`, or give --prompt-file FILE (- for stdin)',
  );
}
