import { result } from '../../api/result.js';
import { MAX_CHARS, onOff } from '../../model/option.js';
import { defineVerb, ID_OPTIONS, idsOf } from '../verb.js';

export const verb = defineVerb({
  summary: "Show a task's outcome and whole answer, without waiting",
  words: '[id...]',
  options: { diff: { ...onOff, description: 'Add its change as a patch' }, max_chars: MAX_CHARS, ...ID_OPTIONS },
  examples: ['result t1', 'result t1 --diff'],
  act: (words, options) => result(idsOf(words, options), options),
});
