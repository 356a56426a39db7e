import { wait } from '../../api/wait.js';
import { idsOf, WAIT_OPTIONS } from '../../model/verb-options.js';
import { attending } from '../attendance.js';
import { defineVerb } from '../verb.js';

export const verb = defineVerb({
  summary: "Wait for tasks and return their answers. With no id: this project's unfinished and unread tasks",
  words: '[id...]',
  options: WAIT_OPTIONS,
  examples: ['wait t1', 'wait t1 t2 --any --timeout 90s'],
  act: (words, options) => attending((attendance) => wait(idsOf(words, options), options, attendance)),
});
