import { sumUsage, type Usage } from '../../model/usage.js';
import { numberOf, objectOf } from '../json.js';

/** Anthropic's API counts cached tokens apart from `input_tokens`; OpenAI's counts them within. */
export type CacheCounting = 'apart' | 'within';

function usageFrom([input, cacheWrites, cacheReads, output]: unknown[], counting: CacheCounting): Usage {
  const cached = counting === 'apart' ? (numberOf(cacheWrites) ?? 0) + (numberOf(cacheReads) ?? 0) : 0;
  return {
    input_tokens: (numberOf(input) ?? 0) + cached,
    cached_input_tokens: numberOf(cacheReads),
    output_tokens: numberOf(output),
  };
}

export function apiUsage(value: unknown, counting: CacheCounting): Usage | undefined {
  const { input_tokens, cache_creation_input_tokens, cache_read_input_tokens, output_tokens } = objectOf(value);
  return sumUsage([
    usageFrom([input_tokens, cache_creation_input_tokens, cache_read_input_tokens, output_tokens], counting),
  ]);
}

/** The sum of a result's figures per model. */
export function modelsUsage(value: unknown, counting: CacheCounting): Usage | undefined {
  const models = Object.values(objectOf(value)).map(objectOf);
  return sumUsage(
    models.map(({ inputTokens, cacheCreationInputTokens, cacheReadInputTokens, outputTokens }) =>
      usageFrom([inputTokens, cacheCreationInputTokens, cacheReadInputTokens, outputTokens], counting),
    ),
  );
}
