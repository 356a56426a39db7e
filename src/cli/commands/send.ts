import { send } from '../../api/send.js';
import { onOff, texts } from '../../model/option.js';
import { attending } from '../attendance.js';
import { defineVerb } from '../verb.js';

export const verb = defineVerb({
  summary: "Send a follow-up: a new task in a task's session, folder and access",
  words: '[id-and-message...]',
  options: {
    fork: { ...onOff, description: 'Continue in a copy' },
    bg: { ...onOff, description: 'Return at once' },
    env: { ...texts('name'), description: 'As for run' },
  },
  examples: ['send t1 -- "Now add tests"'],
  act: ([id = '', ...words], options) => attending((attendance) => send(id, words.join(' '), options, attendance)),
});
