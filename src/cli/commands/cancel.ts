import { cancel } from '../../api/cancel.js';
import { MAX_CHARS, onOff } from '../../model/option.js';
import { defineVerb, ID_OPTIONS, idsOf } from '../verb.js';

export const verb = defineVerb({
  summary: 'Stop tasks and all that they started. Partial output and edits stay',
  words: '[id...]',
  options: {
    all: { ...onOff, description: "All of this project's unfinished tasks" },
    max_chars: MAX_CHARS,
    ...ID_OPTIONS,
  },
  examples: ['cancel t1', 'cancel --all'],
  act: (words, options) => cancel(idsOf(words, options), options),
});
