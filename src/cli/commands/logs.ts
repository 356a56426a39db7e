import { logs } from '../../api/logs.js';
import { onOff } from '../../model/option.js';
import { print } from '../output.js';
import { defineVerb, ID_OPTIONS, idsOf } from '../verb.js';

const BATCH_CHARS = 64 * 1024;

export const verb = defineVerb({
  summary: "Print a task's events, one JSON object a line",
  words: '[id...]',
  options: {
    follow: { ...onOff, aliases: ['-f'], description: 'Keep printing until the task is finished' },
    raw: { ...onOff, description: "The CLI's own lines" },
    stderr: { ...onOff, description: "The CLI's own stderr" },
    ...ID_OPTIONS,
  },
  examples: ['logs t1 --follow', 'logs t1 --raw'],
  async act(words, options) {
    let batch = '';
    const flush = (): void => {
      // As with `logs | head`: once the reader has gone, there is nothing more to do.
      if (!print(batch)) process.exit(0);
      batch = '';
    };
    await logs(idsOf(words, options), options, (line) => {
      if (batch === '') queueMicrotask(flush);
      batch += `${line}\n`;
      if (batch.length >= BATCH_CHARS) flush();
    });
    flush();
    return undefined;
  },
});
