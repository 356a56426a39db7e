import { approve } from '../../api/approve.js';
import { APPROVE_OPTIONS } from '../../model/options.js';
import { idsOf } from '../../model/verb-options.js';
import { attending } from '../attendance.js';
import { defineVerb } from '../verb.js';

export const verb = defineVerb({
  summary: 'Let work that is held for approval start',
  words: '[id...]',
  options: APPROVE_OPTIONS,
  examples: ['approve t1', 'approve t1 --reject'],
  act: (words, options) => attending((attendance) => approve(idsOf(words, options), options, attendance)),
});
