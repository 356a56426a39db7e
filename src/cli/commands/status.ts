import { status } from '../../api/status.js';
import { MAX_CHARS, onOff } from '../../model/option.js';
import { defineVerb, ID_OPTIONS, idsOf } from '../verb.js';

export const verb = defineVerb({
  summary: "Show tasks without their answers. With no id: this project's unfinished tasks and its 20 latest",
  words: '[id...]',
  options: { all: { ...onOff, description: "All of this project's tasks" }, max_chars: MAX_CHARS, ...ID_OPTIONS },
  examples: ['status t1', 'status --all'],
  act: (words, options) => status(idsOf(words, options), options),
});
