import { createReadStream } from 'node:fs';
import { decode } from '../config/decode.js';
import { messageOf, SubagentError } from '../model/error.js';
import { MAX_PROMPT_BYTES } from '../model/limits.js';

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
  return decode(Buffer.concat(chunks), `${flag} ${file}`, 'invalid_usage');
}

export function tooLarge(subject: string, maxBytes: number = MAX_PROMPT_BYTES): SubagentError {
  return new SubagentError(
    'limit_exceeded',
    `${subject} larger than ${maxBytes / 2 ** 20} MB`,
    'Keep the material in files, and name them in the prompt',
  );
}
