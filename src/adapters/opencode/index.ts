import type { Adapter } from '../adapter.js';
import { flagPattern, isImage, namedTools } from '../arguments.js';
import { modeSwitch } from '../own-switch.js';
import { invokeOpencode } from './command.js';
import { checkStoredKeys, credentialSource, credentials } from './credentials.js';
import { refuseWhatCannotHold } from './refusals.js';
import { isHarmless } from './tools.js';

export const adapter: Adapter = {
  executable: 'opencode',
  testedVersion: '1.19.6',
  install: 'npm install -g opencode-ai',
  login: "Run `opencode auth login`, or set a valid key for the model's provider",
  credentials,
  // The vendors to whose subscriptions it can log in.
  meteredKeys: ['ANTHROPIC_API_KEY', 'OPENAI_API_KEY'],
  endpointVariables: ['ANTHROPIC_BASE_URL', 'OPENAI_BASE_URL'],
  credentialSource,
  models: { aliases: [], list: { args: ['models'], parse: (output) => output.match(/^[\w.-]+\/\S+/gm) ?? [] } },
  wideningArgs: flagPattern('', 'auto yolo dangerously-skip-permissions pure agent attach dir command'),
  unsupported: {
    fallback_model: 'Use --fallback with another agent or profile',
    session_id: 'Leave it out: the reply has the session_id that the CLI chose',
    permission_mode: 'Use --access',
    sandbox: 'Use --access',
  },
  // Its own cap makes the model sum up, which would pass for success.
  capsTurns: false,
  ownSwitch: (options) => modeSwitch(options, 'permission_mode', new Map()),
  writingGrant: (options) => namedTools(options).find((rule) => !isHarmless(rule)),
  attaches: isImage,
  check(request, surroundings) {
    refuseWhatCannotHold(request, surroundings);
    checkStoredKeys(request, surroundings);
  },
  invoke: invokeOpencode,
  promptPrefix: () => '',
};
