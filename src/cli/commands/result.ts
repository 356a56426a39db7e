import { result } from '../../api/result.js';
import { MAX_CHARS } from '../../model/option.js';
import { defineVerb, ID_OPTIONS, idsOf } from '../verb.js';

export const verb = defineVerb({
  summary: "Show a task's outcome and whole answer, without waiting",
  words: '[id...]',
  options: { max_chars: MAX_CHARS, ...ID_OPTIONS },
  examples: ['result t1'],
  act: (words, options) => result(idsOf(words, options), options),
});
