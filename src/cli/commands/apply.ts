import { apply } from '../../api/apply.js';
import { APPLY_OPTIONS } from '../../model/options.js';
import { idsOf } from '../../model/verb-options.js';
import { attending } from '../attendance.js';
import { defineVerb } from '../verb.js';

export const verb = defineVerb({
  summary:
    "Land the changes of tasks' worktrees in your files, all or nothing. Your index, stash and HEAD stay as they are",
  words: '[id...]',
  options: APPLY_OPTIONS,
  examples: ['apply t1 t2', "apply t1 t2 --verify 'npm test' --branch feature"],
  act: (words, options) => attending((attendance) => apply(idsOf(words, options), options, attendance)),
});
