import { sumUsage, type Usage } from '../../model/usage.js';
import { type Json, numberOf, objectOf } from '../json.js';

function usageFrom(fresh: unknown, cacheWrites: unknown, cacheReads: unknown, output: unknown): Usage {
  return {
    input_tokens: (numberOf(fresh) ?? 0) + (numberOf(cacheWrites) ?? 0) + (numberOf(cacheReads) ?? 0),
    cached_input_tokens: numberOf(cacheReads),
    output_tokens: numberOf(output),
  };
}

export function apiUsage(value: unknown): Usage {
  const usage = objectOf(value);
  return usageFrom(
    usage.input_tokens,
    usage.cache_creation_input_tokens,
    usage.cache_read_input_tokens,
    usage.output_tokens,
  );
}

/** The figures per model count the CLI's own sub-agents, which `usage` leaves out. */
export function resultUsage(result: Json): Usage | undefined {
  const perModel = Object.values(objectOf(result.model_usage_since_last_result))
    .map(objectOf)
    .map((model) =>
      usageFrom(model.inputTokens, model.cacheCreationInputTokens, model.cacheReadInputTokens, model.outputTokens),
    );
  const [all, main] = [sumUsage(perModel), sumUsage([apiUsage(result.usage)])];
  return (all?.input_tokens ?? 0) > (main?.input_tokens ?? 0) ? all : main;
}
