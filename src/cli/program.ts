import { HAS_OWN_AGENT_FLAG } from '../adapters/registry.js';
import { EXIT } from '../api/response.js';
import { checkOptions } from '../model/option.js';
import { hasUncachedCode } from './code-cache.js';
import { parseFlags } from './flags.js';
import { printJson } from './output.js';
import { VERBS } from './verbs.js';

export async function runProgram(typed: string[]): Promise<number> {
  const [name = '', ...args] = withVerbFirst(typed);
  const verb = (await VERBS.get(name)?.())?.verb;
  if (!verb) return (await (await import('./explain.js')).explain(typed)) ?? EXIT.done;
  // Even Node's parser takes time to load.
  const isPlain = verb.words && !args.some((arg) => arg.startsWith('-'));
  const parsed = isPlain ? { words: args, given: {} } : parseFlags(verb, args);
  if (!parsed) {
    (await import('./help.js')).helpOrRefuse(name, verb, args);
    return EXIT.done;
  }
  const options = checkOptions(verb.options, parsed.given);
  const response = await verb.act(parsed.words, options, parsed.words.length - afterDashes(args).length);
  if (response?.reply !== undefined && printJson(response.reply)) response.onDelivered?.();
  // Other commands may have to store nothing.
  if (name === 'run' && !options.dry_run && hasUncachedCode())
    await (await import('./rehearsal.js')).fillCodeCache(response?.reply ?? {});
  return response?.exitCode ?? EXIT.done;
}

/** `NAME VERB …` is `VERB --agent NAME …`. */
function withVerbFirst(args: string[]): string[] {
  const [first = '', second = '', ...rest] = args;
  if (VERBS.has(first) || !VERBS.has(second)) return args;
  if (['help', '--help', '-h'].includes(first)) return [second, '--help'];
  const optionCount = first === HAS_OWN_AGENT_FLAG && second === 'run' ? rest.length - afterDashes(rest).length : 0;
  return [
    second,
    `--agent=${first}`,
    ...rest.map((arg, index) => (index < optionCount ? arg.replace(/^--agent(?==|$)/, '--own-agent') : arg)),
  ];
}

function afterDashes(args: string[]): string[] {
  return args.includes('--') ? args.slice(args.indexOf('--') + 1) : [];
}
