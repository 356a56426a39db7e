import { resolve } from 'node:path';
import type { Start } from '../adapter.js';

/** An `@` that starts a word, with the quoted text or the word after it. */
const MENTION = /(?<![\w\\])@(?=("[^"\n]{1,4096}"|\S{1,4096}))/g;
/** Whatever follows, it may name a file outside the workspace. */
const LEADS_OUT = /^"?(~?[\\/]|[a-z]:[\\/]|.*\.\.[\\/])/i;

/**
 * Claude Code and CodeBuddy attach the file that `@path` names whatever their permissions say, and a prompt may quote
 * an issue or a tool's output. A backslash stops that. Words that name no file, such as decorators, stay as they are.
 */
export function escapeMentions(text: string, { request, surroundings: { exists, home } }: Start): string {
  if (request.access === 'full') return text;
  const isFile = (path: string): boolean =>
    path !== '' &&
    exists(
      resolve(
        request.cwd,
        path.replace(/^~/, () => home),
      ),
    );
  return text.replace(MENTION, (sign, word: string) => {
    // Claude Code also takes quotes, a range of lines, and punctuation after the name.
    const bare = word.replace(/^"(.*)"$/, '$1').replace(/#.*/, '');
    return LEADS_OUT.test(word) || [word, bare, bare.replace(/\W{1,20}$/, '')].some(isFile) ? `\\${sign}` : sign;
  });
}
