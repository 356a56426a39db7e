import { run } from '../../api/run.js';
import { RUN_OPTIONS } from '../../model/options.js';
import { defineVerb } from '../verb.js';

export const verb = defineVerb({
  summary: 'Start a task and wait for its answer, unless --bg. Ctrl-C cancels',
  words: '[prompt...]',
  options: RUN_OPTIONS,
  examples: ['run --access read -- "Explain src/auth.ts"', 'run --task-id t1 --bg -- "Write tests for orders"'],
  async act(words, options) {
    const prompt = words.length > 0 ? words.join(' ') : undefined;
    if (options.bg) return run(prompt, options);
    return (await import('../attendance.js')).attending((attendance) => run(prompt, options, attendance));
  },
});
