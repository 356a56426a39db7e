import type { Setup } from '../config/load.js';
import { invalidAt } from '../config/place.js';
import { SubagentError } from '../model/error.js';
import { flagOf } from '../model/option.js';
import type { DefaultableOptions } from '../model/options.js';

/** A refusal of a value that came from config, not from a flag, says where that value stands. */
export function blameConfig(
  error: unknown,
  setup: Setup,
  name: string | undefined,
  given: DefaultableOptions,
): unknown {
  if (!(error instanceof SubagentError) || !['invalid_usage', 'unsupported', 'agent_not_found'].includes(error.error))
    return error;
  const isNamed = (key: string, value: unknown): boolean =>
    !(key in given) &&
    (error.detail.includes(flagOf(key)) ||
      String(value)
        .split(',')
        .some((word) => error.detail.includes(`named "${word}"`)));
  const sources = setup.sources.toReversed();
  const usual = sources.find(({ config }) => config.default_agent);
  const agent = (name ?? usual?.config.default_agent ?? '').toLowerCase();
  const placed = (file: string, line: number | undefined, key: string): SubagentError => {
    const { detail } = invalidAt(file, line ?? 1, `${key}: ${error.detail}`);
    return new SubagentError(error.error === 'invalid_usage' ? 'invalid_config' : error.error, detail, error.action);
  };
  for (const { file, config } of sources) {
    const [key] = Object.entries(config.agents[agent] ?? {}).find(([key, value]) => isNamed(key, value)) ?? [];
    if (key) return placed(file, config.lines[`agents.${agent}.${key}`], `agents.${agent}.${key}`);
  }
  const isDefault = name === undefined && usual && isNamed('default_agent', usual.config.default_agent);
  return isDefault ? placed(usual.file, usual.config.lines.default_agent, 'default_agent') : error;
}
