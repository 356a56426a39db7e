import { run } from '../../api/run.js';
import { SubagentError } from '../../model/error.js';
import { RUN_OPTIONS } from '../../model/options.js';
import { defineVerb } from '../verb.js';

export const verb = defineVerb({
  summary: 'Start a task or a group and wait for the answers, unless --bg. Ctrl-C cancels',
  words: '[prompt...]',
  options: RUN_OPTIONS,
  examples: [
    'run --access read -- "Explain src/auth.ts"',
    'run --task-id t1 --bg -- "Write tests for orders"',
    `run --each 'src/**/*.js' --verify 'npm test' --apply -- 'Port {item} to TypeScript'`,
    'run --agent A --team B,C -- "Add paging, and review each other"',
    'run --plan plan.yaml --dry-run',
  ],
  async act(words, options, wordsBeforeDashes) {
    if (options.each && wordsBeforeDashes > 0 && words.length > 1) {
      const detail = `${words[0]} follows --each, as it does when the shell has expanded the glob`;
      throw new SubagentError(
        'invalid_usage',
        detail,
        "Quote the glob, and put the prompt after `--`: --each 'src/*.js' -- PROMPT",
      );
    }
    const prompt = words.length > 0 ? words.join(' ') : undefined;
    if (options.bg) return run(prompt, options);
    return (await import('../attendance.js')).attending((attendance) => run(prompt, options, attendance));
  },
});
