import { wait } from '../../api/wait.js';
import { duration, MAX_CHARS, onOff, text } from '../../model/option.js';
import { attending } from '../attendance.js';
import { defineVerb, ID_OPTIONS, idsOf } from '../verb.js';

export const verb = defineVerb({
  summary: "Wait for tasks and return their answers. With no id: this project's unfinished and unread tasks",
  words: '[id...]',
  options: {
    any: { ...onOff, description: 'Return as soon as one is finished' },
    after: { ...text('cursor'), description: 'Return only what is new since the reply that had this cursor' },
    timeout: { ...duration, description: 'Give up waiting after this long, with exit 3; the work goes on' },
    max_chars: MAX_CHARS,
    ...ID_OPTIONS,
  },
  examples: ['wait t1', 'wait t1 t2 --any --timeout 90s'],
  act: (words, options) => attending((attendance) => wait(idsOf(words, options), options, attendance)),
});
