import { cleanup } from '../../api/cleanup.js';
import { duration, onOff } from '../../model/option.js';
import { defineVerb, ID_OPTIONS, idsOf } from '../verb.js';

export const verb = defineVerb({
  summary: 'Remove finished tasks. With no id: those of this project whose outcome has been read',
  words: '[id...]',
  options: {
    older_than: { ...duration, description: 'Only tasks that finished at least this long ago' },
    force: { ...onOff, description: 'Also unread and damaged tasks, and changes that are not applied' },
    ...ID_OPTIONS,
  },
  examples: ['cleanup --older-than 7d', 'cleanup t1'],
  act: (words, options) => cleanup(idsOf(words, options), options),
});
