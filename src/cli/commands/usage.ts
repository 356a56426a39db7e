import { usage } from '../../api/usage.js';
import { USAGE_OPTIONS } from '../../model/verb-options.js';
import { defineVerb } from '../verb.js';

export const verb = defineVerb({
  summary: "Add up this project's tasks, outcomes, tokens and cost",
  options: USAGE_OPTIONS,
  examples: ['usage --since 7d --by agent'],
  act: (_, options) => usage(options),
});
