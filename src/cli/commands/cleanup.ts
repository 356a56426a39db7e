import { cleanup } from '../../api/cleanup.js';
import { CLEANUP_OPTIONS, idsOf } from '../../model/verb-options.js';
import { defineVerb } from '../verb.js';

export const verb = defineVerb({
  summary: 'Remove finished tasks. With no id: those of this project whose outcome has been read',
  words: '[id...]',
  options: CLEANUP_OPTIONS,
  examples: ['cleanup --older-than 7d', 'cleanup t1'],
  act: (words, options) => cleanup(idsOf(words, options), options),
});
