import { HOSTS, type HostName } from '../../adapters/hosts.js';
import { install } from '../../api/install.js';
import { SubagentError } from '../../model/error.js';
import { oneOf, onOff } from '../../model/option.js';
import { defineVerb } from '../verb.js';

const NAMES = Object.keys(HOSTS) as HostName[];

export const verb = defineVerb({
  summary: 'Put the skill and this bundle where a host looks for skills. It overwrites only its own files',
  options: {
    host: { ...oneOf(NAMES), aliases: ['--agent'], description: 'The agent that is to hand out work' },
    project: { ...onOff, description: 'For this project, and not for all of yours' },
  },
  examples: [`install --host ${NAMES[0]}`, `install --host ${NAMES[1]} --project`],
  act(_, { host, project }) {
    if (host) return install(host, project === true);
    throw new SubagentError('invalid_usage', 'install needs a --host', `Add --host with one of ${NAMES.join(', ')}`);
  },
});
