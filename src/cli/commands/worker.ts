import { ownDepth } from '../../engine/nesting.js';
import { checkSandbox } from '../../engine/sandbox.js';
import { misuse } from '../../model/error.js';
import { WORKER_OPTIONS } from '../../model/verb-options.js';
import { printJson } from '../output.js';
import { untilStopped } from '../stopping.js';
import { defineVerb } from '../verb.js';

export const verb = defineVerb({
  summary: 'Take the tasks of a queue at SUBAGENT_REDIS_URL. After SIGTERM or Ctrl-C it finishes what it has',
  options: WORKER_OPTIONS,
  examples: ['worker --queue NAME --agent A,B --max-parallel 4'],
  async act(_, options) {
    if (ownDepth() > 0) throw misuse('A sub-agent cannot take from a queue', 'Leave that to the user');
    await checkSandbox();
    const { work } = await import('../../cluster/worker.js');
    await work(options, ({ life: _, home: __, ...shown }) => printJson({ ...shown, pid: process.pid }), untilStopped());
    return undefined;
  },
});
