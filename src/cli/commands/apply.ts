import { apply, undoApply } from '../../api/apply.js';
import { onOff, text } from '../../model/option.js';
import { RUN_OPTIONS } from '../../model/options.js';
import { attending } from '../attendance.js';
import { defineVerb, ID_OPTIONS, idsOf } from '../verb.js';

export const verb = defineVerb({
  summary:
    "Land the changes of tasks' worktrees in your files, all or nothing. Your index, stash and HEAD stay as they are",
  words: '[id...]',
  options: {
    verify: { ...text('command'), description: "The merged whole must pass this (default: the tasks' own --verify)" },
    branch: {
      ...text('name'),
      description: 'Land as a commit for each task on this branch, and leave your files alone',
    },
    check: { ...onOff, description: 'Only tell whether it would land' },
    force: { ...onOff, description: 'Also land the work of tasks that failed or were cancelled' },
    again: { ...onOff, description: 'Merge the whole change, also what has landed before' },
    undo: { ...onOff, description: 'Take back an apply that was interrupted' },
    env: { ...RUN_OPTIONS.env, description: 'One more variable for the check' },
    ...ID_OPTIONS,
  },
  examples: ['apply t1 t2', "apply t1 t2 --verify 'npm test' --branch feature"],
  act: (words, options) =>
    options.undo
      ? undoApply(idsOf(words, options))
      : attending((attendance) => apply(idsOf(words, options), options, attendance)),
});
