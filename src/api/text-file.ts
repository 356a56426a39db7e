import { createReadStream } from 'node:fs';
import { messageOf, SubagentError } from '../model/error.js';
import { MAX_PROMPT_BYTES } from '../model/limits.js';
import { isText } from '../model/text.js';

/** Reads the file of an option, or stdin for `-`. */
export async function readTextFile(flag: string, file: string, maxBytes: number = MAX_PROMPT_BYTES): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of file === '-' ? process.stdin : createReadStream(file)) {
      size += chunk.length;
      if (size > maxBytes) break;
      chunks.push(chunk);
    }
  } catch (error) {
    throw new SubagentError('invalid_usage', `${flag} ${file} cannot be read (${messageOf(error)})`, `Correct ${flag}`);
  }
  if (size > maxBytes) throw tooLarge(`${flag} ${file} is`, maxBytes);
  const bytes = Buffer.concat(chunks);
  if (isText(bytes)) return new TextDecoder().decode(bytes);
  const detail = `${flag} ${file} is not UTF-8 text; it may be UTF-16, an older code page, or binary`;
  throw new SubagentError('invalid_usage', detail, 'Save it as UTF-8');
}

export function tooLarge(subject: string, maxBytes: number = MAX_PROMPT_BYTES): SubagentError {
  return new SubagentError(
    'limit_exceeded',
    `${subject} larger than ${maxBytes / 2 ** 20} MB`,
    'Keep the material in files, and name them in the prompt',
  );
}
