import { result } from '../../api/result.js';
import { idsOf, RESULT_OPTIONS } from '../../model/verb-options.js';
import { defineVerb } from '../verb.js';

export const verb = defineVerb({
  summary: "Show a task's outcome and whole answer, without waiting",
  words: '[id...]',
  options: RESULT_OPTIONS,
  examples: ['result t1', 'result t1 --diff'],
  act: (words, options) => result(idsOf(words, options), options),
});
