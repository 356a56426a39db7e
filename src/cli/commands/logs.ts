import { logs } from '../../api/logs.js';
import { idsOf, LOGS_OPTIONS } from '../../model/verb-options.js';
import { print } from '../output.js';
import { defineVerb } from '../verb.js';

export const verb = defineVerb({
  summary: "Print a task's events, one JSON object a line",
  words: '[id...]',
  options: LOGS_OPTIONS,
  examples: ['logs t1 --follow', 'logs t1 --raw'],
  async act(words, options) {
    await logs(idsOf(words, options), options, (lines) => {
      // As with `logs | head`: once the reader has gone, there is nothing more to do.
      if (!print(`${lines.join('\n')}\n`)) process.exit(0);
    });
    return undefined;
  },
});
