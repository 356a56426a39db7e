import { createReadStream } from 'node:fs';
import { hasCode, messageOf, SubagentError } from '../model/error.js';
import { MAX_PROMPT_BYTES } from '../model/limits.js';

const HOW = 'Put the prompt after `--`, or give --prompt-file FILE (- for stdin)';

export async function readPromptFrom(typed: string | undefined, file: string | undefined): Promise<string> {
  if (typed !== undefined && file !== undefined) {
    throw new SubagentError('invalid_usage', 'There is both a prompt and a --prompt-file', 'Give only one of them');
  }
  const prompt = file === undefined ? (typed ?? '') : await readPromptFile(file);
  if (/\S/.test(prompt)) return prompt;
  throw new SubagentError(
    'invalid_usage',
    file === undefined ? 'There is no prompt' : `The prompt in ${file} is empty`,
    HOW,
  );
}

async function readPromptFile(file: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of file === '-' ? process.stdin : createReadStream(file)) {
      size += chunk.length;
      if (size > MAX_PROMPT_BYTES) break;
      chunks.push(chunk);
    }
    if (size <= MAX_PROMPT_BYTES)
      return asTyped(new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks)), file);
  } catch (error) {
    if (error instanceof SubagentError) throw error;
    if (hasCode(error, 'ERR_ENCODING_INVALID_ENCODED_DATA')) throw notText(file);
    throw new SubagentError('invalid_usage', `--prompt-file ${file} cannot be read (${messageOf(error)})`, HOW);
  }
  const action = 'Keep the material in files, and name them in the prompt';
  throw new SubagentError('limit_exceeded', `The prompt in ${file} is larger than 10 MB`, action);
}

/** CRLF on every line is how the file was saved. On some lines only, it is part of what the prompt quotes. */
function asTyped(text: string, file: string): string {
  if (text.includes('\0')) throw notText(file);
  return /(?<!\r)\n/.test(text) ? text : text.replaceAll('\r\n', '\n');
}

function notText(file: string): SubagentError {
  const detail = `--prompt-file ${file} is not UTF-8 text; it may be UTF-16, an older code page, or binary`;
  return new SubagentError('invalid_usage', detail, 'Save it as UTF-8');
}
