import { cancel } from '../../api/cancel.js';
import { CANCEL_OPTIONS, idsOf } from '../../model/verb-options.js';
import { defineVerb } from '../verb.js';

export const verb = defineVerb({
  summary: 'Stop tasks and all that they started. Partial output and edits stay',
  words: '[id...]',
  options: CANCEL_OPTIONS,
  examples: ['cancel t1', 'cancel --all'],
  act: (words, options) => cancel(idsOf(words, options), options),
});
