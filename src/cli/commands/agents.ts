import { agents } from '../../api/agents.js';
import { AGENTS_OPTIONS } from '../../model/verb-options.js';
import { defineVerb } from '../verb.js';

export const verb = defineVerb({
  summary: 'List agents: whether each is installed, what it supports, which credential pays, and how to log in',
  words: '[name...]',
  options: AGENTS_OPTIONS,
  examples: ['agents', 'agents --check'],
  act: (words, options) => agents(words, options),
});
