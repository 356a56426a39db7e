import { statSync } from 'node:fs';
import type { Adapter } from '../adapters/adapter.js';
import { messageOf, SubagentError } from '../model/error.js';
import { MAX_PROMPT_BYTES } from '../model/limits.js';
import { bestEffort } from '../os/files.js';
import { readTextFile, tooLarge } from './text-file.js';

export async function readSchema(file: string): Promise<object> {
  const text = await readTextFile('--schema', file);
  const invalid = (problem: string): SubagentError =>
    new SubagentError('invalid_usage', `--schema ${file} ${problem}`, `Correct ${file}`);
  let schema: unknown;
  try {
    schema = JSON.parse(text);
  } catch (error) {
    throw invalid(`is not JSON: ${messageOf(error)}`);
  }
  if (typeof schema !== 'object' || schema === null) throw invalid('is not a JSON object');
  const flaw = (await import('../model/json-schema.js')).flawOf(schema);
  if (flaw) throw invalid(`is not a valid JSON Schema: ${flaw}`);
  return schema;
}

/** A file that the CLI does not attach goes into the prompt, so it must be text. */
export async function checkFiles(files: string[], adapter: Pick<Adapter, 'attaches'>): Promise<void> {
  let size = 0;
  for (const file of files) {
    if (!bestEffort(() => statSync(file).isFile()))
      throw new SubagentError('invalid_usage', `--files ${file} is not a file`, 'Correct --files');
    if (!adapter.attaches(file)) size += Buffer.byteLength(await readTextFile('--files', file));
    if (size > MAX_PROMPT_BYTES) throw tooLarge('Together, --files are');
  }
}
