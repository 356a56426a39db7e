import type { Access } from '../model/access.js';
import { wantsBypass } from '../model/access.js';
import { SubagentError } from '../model/error.js';
import { flagOf } from '../model/option.js';
import type { AgentOptions } from '../model/options.js';
import type { OwnSwitch } from './adapter.js';

/** For a CLI with one option that names a mode, beside the bypass switch. */
export function modeSwitch(
  options: AgentOptions,
  key: 'permission_mode' | 'sandbox',
  modes: Map<string, Access[]>,
): OwnSwitch | undefined {
  const bypass = flagOf(options.bypass ? 'bypass' : 'skip_permissions');
  const mode = options[key];
  if (mode === undefined) return wantsBypass(options) ? { typed: bypass, levels: ['full'] } : undefined;
  const [typed, levels] = [`${flagOf(key)} ${mode}`, modes.get(mode)];
  if (!levels) {
    throw new SubagentError('invalid_usage', `${typed} is not a mode`, `Use one of ${[...modes.keys()].join(', ')}`);
  }
  if (wantsBypass(options) && levels[0] !== 'full') {
    throw new SubagentError('invalid_usage', `${bypass} contradicts ${typed}`, 'Give only one of them');
  }
  return { typed, levels };
}
