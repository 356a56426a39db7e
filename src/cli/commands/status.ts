import { status } from '../../api/status.js';
import { idsOf, STATUS_OPTIONS } from '../../model/verb-options.js';
import { defineVerb } from '../verb.js';

export const verb = defineVerb({
  summary: "Show tasks without their answers. With no id: this project's unfinished tasks and its 20 latest",
  words: '[id...]',
  options: STATUS_OPTIONS,
  examples: ['status t1', 'status --all'],
  act: (words, options) => status(idsOf(words, options), options),
});
