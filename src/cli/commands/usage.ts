import { usage } from '../../api/usage.js';
import { duration, oneOf, onOff, text } from '../../model/option.js';
import { defineVerb } from '../verb.js';

export const verb = defineVerb({
  summary: "Add up this project's tasks, outcomes, tokens and cost",
  options: {
    since: { ...duration, description: 'Only this far back' },
    by: { ...oneOf(['agent', 'model', 'day']), description: 'Add a row for each' },
    all_projects: { ...onOff, description: 'Every project on this machine' },
    agent: { ...text('name'), description: 'Only this agent' },
  },
  examples: ['usage --since 7d --by agent'],
  act: (_, options) => usage(options),
});
