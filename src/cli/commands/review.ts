import { review } from '../../api/review.js';
import { REVIEW_OPTIONS } from '../../model/options.js';
import { attending } from '../attendance.js';
import { defineVerb } from '../verb.js';

export const verb = defineVerb({
  summary: 'Have several agents review one diff, read-only, and merge their findings',
  words: '[focus...]',
  options: REVIEW_OPTIONS,
  examples: ['review --agent A,B,C', 'review --base main -- "Look at the locking"', 'review --task t1'],
  act: (words, options) => attending((attendance) => review(words.join(' ') || undefined, options, attendance)),
});
