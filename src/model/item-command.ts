// `{item}` in a command line. It stands for one word, and the shell never reads it as code.
import { misuse } from './error.js';
import { flagOf } from './option.js';
import type { AgentOptions } from './options.js';
import { shellQuote } from './text.js';

const PIECE = /'[^']*'|"(?:\\.|[^"\\])*"|\\.|\{item\}/gs;
/** A word such as `'src/{item}.js'` or `"$(pwd)/{item}"`. Anything else in quotes may be a script for another program. */
const QUOTED_WORD = /^['"]([\w./\\{}$%:=@+~-]|\$\(\w+\))*['"]$/;
/** The next quote would belong to the inner command. */
const OPENS_A_COMMAND = /^".*(\$\([^)]*|`[^`]*)"$/s;
/** None of these means anything in a CLI's rule for commands. After a bracket, a space or a comma would end the rule. */
const PLAIN_ITEM = /^[\p{L}\p{N} [\]_@%+=:,./-]+$|^([\p{L}\p{N}[\]_@%+=:./-]|\([\w.-]+\))+$/u;

/** `word` is the item as a word of its own. Quotes are closed before it and opened after it. */
export function withItem(line: string, word: string): string {
  return line.replace(PIECE, (piece) => {
    const quote = /^['"]?/.exec(piece)?.[0];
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
  const isDoubtful = (piece: string): boolean =>
    OPENS_A_COMMAND.test(piece) || (/^['"].*\{item\}/s.test(piece) && !QUOTED_WORD.test(piece));
  for (const key of ['verify', 'setup', 'allow_command'] as const) {
    const lines = [options[key] ?? []].flat().filter((line) => line.includes('{item}'));
    if (lines.some((line) => line.match(PIECE)?.some(isDoubtful)))
      throw misuse(
        `${flagOf(key)} has {item} amid other text in quotes, where it could be split or read as code`,
        'Put it outside the quotes, or read the variable SUBAGENT_ITEM there',
      );
  }
}
