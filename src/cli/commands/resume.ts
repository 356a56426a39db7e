import { resume } from '../../api/resume.js';
import { RESUME_OPTIONS } from '../../model/options.js';
import { ID_OPTIONS, idsOf } from '../../model/verb-options.js';
import { attending } from '../attendance.js';
import { defineVerb } from '../verb.js';

export const verb = defineVerb({
  summary:
    'Continue held, failed, cancelled and skipped tasks in their own sessions. Options that are left out stay as they were',
  words: '[id...]',
  options: { ...RESUME_OPTIONS, ...ID_OPTIONS },
  examples: ['resume t1', 'resume t1 --timeout 1h --wait'],
  act: (words, options) => attending((attendance) => resume(idsOf(words, options), options, attendance)),
});
