// `{item}` in a command line. It stands for one word, and the shell never reads it as code.
import { misuse } from './error.js';
import { flagOf } from './option.js';
import type { AgentOptions } from './options.js';
import { shellQuote } from './text.js';

const PIECE = /'[^']*'|"(?:\\.|[^"\\])*"|\\.|\{item\}/gs;
/** A word such as `'src/{item}.js'`. Anything else in single quotes may be a script for another program. */
const QUOTED_WORD = /^'[\w./{}-]*'$/;
/** None of these means anything in a CLI's rule for commands. */
const PLAIN_ITEM = /^[\p{L}\p{N} [\]_@%+=:,./-]+$/u;

/** `word` is the item as a word of its own. Quotes are closed before it and opened after it. */
export function withItem(line: string, word: string): string {
  return line.replace(PIECE, (piece) => {
    const quote = piece.startsWith("'") || (piece.startsWith('"') && !piece.includes('$(')) ? piece[0] : '';
    if (piece === `${quote}{item}${quote}`) return word;
    return piece.replaceAll('{item}', () => `${quote}${word}${quote}`);
  });
}

/** As the agent would type it. */
export function typedWith(line: string, item: string | undefined): string {
  return item === undefined ? line : withItem(line, shellQuote(item));
}

/** Whether the agent may be allowed the command without being allowed others too. */
export function isGrantable(line: string, item: string | undefined): boolean {
  return item === undefined || !line.includes('{item}') || PLAIN_ITEM.test(item);
}

export function checkItemCommands(options: AgentOptions): void {
  for (const key of ['verify', 'setup'] as const) {
    const pieces = options[key]?.match(PIECE) ?? [];
    if (pieces.some((piece) => piece.startsWith("'") && piece.includes('{item}') && !QUOTED_WORD.test(piece)))
      throw misuse(
        `${flagOf(key)} has {item} amid other text in single quotes, where it could be read as code`,
        'Put it outside the quotes, or have the script read the variable SUBAGENT_ITEM',
      );
  }
}
