import { send } from '../../api/send.js';
import { SEND_OPTIONS } from '../../model/options.js';
import { ID_OPTIONS } from '../../model/verb-options.js';
import { attending } from '../attendance.js';
import { defineVerb } from '../verb.js';

export const verb = defineVerb({
  summary: "Send a follow-up: a new task in a task's session, folder and access. It queues behind a running turn",
  words: '[id-then-message...]',
  options: { ...SEND_OPTIONS, agent: ID_OPTIONS.agent },
  examples: ['send t1 -- "Now add tests"', 'send t1 --fork --task-id t2 --bg -- "Try it with a queue"'],
  act(words, { task_id, ...options }, wordsBeforeDashes) {
    // As for other commands, --task-id alone names the task. Beside an id, it names the follow-up.
    const hasId = task_id === undefined || wordsBeforeDashes > 0;
    const [id, ...message] = hasId ? words : [task_id, ...words];
    const own = { ...options, ...(hasId && task_id !== undefined && { task_id }) };
    return attending((attendance) => send(id, message.length > 0 ? message.join(' ') : undefined, own, attendance));
  },
});
