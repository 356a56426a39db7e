import * as z from 'zod/mini';

const AT_LEAST_ONE = 'must be a whole number, 1 or more';

export const configSchema = z.strictObject(
  {
    default_agent: z.optional(z.string("must be an agent's name")),
    max_parallel: z.optional(z.int(AT_LEAST_ONE).check(z.gte(1, AT_LEAST_ONE))),
  },
  'must be a list of `key: value` lines',
);

export type Config = z.infer<typeof configSchema>;
