import { agents } from '../../api/agents.js';
import { onOff, text } from '../../model/option.js';
import { defineVerb } from '../verb.js';

export const verb = defineVerb({
  summary: 'List agents: whether each is installed, what it supports, which credential pays, and how to log in',
  words: '[name...]',
  options: {
    check: { ...onOff, description: 'Make one tiny real request to each' },
    models: { ...onOff, description: 'List models and aliases' },
    personas: { ...onOff, description: 'List personas instead' },
    no_api_key: { ...onOff, description: 'As a run with --no-api-key would find them' },
    agent: { ...text('name'), description: 'The same as giving the name as an argument' },
  },
  examples: ['agents', 'agents --check'],
  act: (words, options) => agents([...words, ...(options.agent?.split(',') ?? [])], options),
});
