import { SubagentError } from '../model/error.js';
import { MAX_GROUP_PROMPT_BYTES } from '../model/limits.js';
import { quotedIds } from '../model/template.js';
import type { Brief } from '../plans/brief.js';
import { readPromptFrom } from './prompt.js';

/** The prompts of one group. Thousands of tasks may name the same large file, which is read once. */
export class Prompts {
  private readonly byFile = new Map<string | undefined, { prompt: string; quotes: string[] }>();
  private bytes = 0;

  constructor(private readonly isInPlan: boolean) {}

  /** A task also waits for those whose result it quotes. */
  async fill(brief: Brief): Promise<Brief> {
    const file = brief.options.prompt_file;
    if (this.isInPlan && brief.prompt === undefined && !file)
      throw new SubagentError('invalid_usage', 'it has no prompt', 'Give it `prompt` or `prompt_file`');
    const found = (brief.prompt === undefined && this.byFile.get(file)) || (await this.read(brief.prompt, file));
    if (file) this.byFile.set(file, found);
    return { ...brief, ...found, after: [...new Set([...brief.after, ...found.quotes])] };
  }

  private async read(
    typed: string | undefined,
    file: string | undefined,
  ): Promise<{ prompt: string; quotes: string[] }> {
    const prompt = await readPromptFrom(typed, file);
    this.bytes += Buffer.byteLength(prompt);
    if (this.bytes > MAX_GROUP_PROMPT_BYTES)
      throw new SubagentError(
        'limit_exceeded',
        'The prompts are more than 120 MB together',
        'Name large files in the prompts, for the agents to read',
      );
    return { prompt, quotes: this.isInPlan ? quotedIds(prompt) : [] };
  }
}
