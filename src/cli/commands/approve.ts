import { approve } from '../../api/approve.js';
import { onOff } from '../../model/option.js';
import { RESUME_OPTIONS } from '../../model/options.js';
import { attending } from '../attendance.js';
import { defineVerb, ID_OPTIONS, idsOf } from '../verb.js';

const { wait, env, max_chars } = RESUME_OPTIONS;

export const verb = defineVerb({
  summary: 'Let work that is held for approval start',
  words: '[id...]',
  options: { reject: { ...onOff, description: 'Cancel it instead' }, wait, env, max_chars, ...ID_OPTIONS },
  examples: ['approve t1', 'approve t1 --reject'],
  act: (words, options) => attending((attendance) => approve(idsOf(words, options), options, attendance)),
});
