import * as z from 'zod/mini';
import { FORMATS } from '../adapters/readers.js';
import { ID_PATTERN } from '../model/id.js';
import type { Container } from '../model/isolation.js';
import { imageName, matching, oneOf, plainName, text, texts, wholeNumber } from '../model/option.js';
import { DEFAULTABLE_OPTIONS } from '../model/options.js';
import { type BoardEntry, ENTRY_NAME, entrySchema } from './board-shape.js';
import { type Hook, hookSchema } from './hook-shape.js';
import { described, field, fields, MAPPING, scalar, variables } from './shape.js';

const words = z.array(scalar, 'takes a list, such as [tool, --flag]').check(z.minLength(1, 'is empty'));
const dollars = z.number('takes US dollars per million tokens').check(z.gte(0, 'is negative'));

const profileShape = {
  extends: z.optional(field({ ...text('agent'), description: 'A built-in or another profile' })),
  description: described(z.optional(scalar), 'Shown by `agents`'),
  command: described(z.optional(words), 'The program and its arguments'),
  resume_args: described(z.optional(words), 'Added to continue a session, with {session}'),
  output: z.optional(field({ ...oneOf(FORMATS), description: 'What the command prints' })),
  env: variables,
  models: described(z.optional(z.record(z.string(), scalar, 'takes lines of `alias: model`')), 'Aliases of models'),
  max_parallel: z.optional(field({ ...wholeNumber(1), description: 'How many of this agent run at once' })),
  price: described(
    z.optional(z.strictObject({ input: dollars, cached_input: z.optional(dollars), output: dollars }, MAPPING)),
    'US dollars per million tokens',
  ),
  ...fields(DEFAULTABLE_OPTIONS),
};

const profileSchema = z.strictObject(profileShape, MAPPING);

/** `name` is there for files that were written for other tools; the file's name counts. */
export const personaSchema = z.strictObject(
  { ...profileShape, name: z.optional(scalar), agent: profileShape.extends },
  MAPPING,
);

export const configSchema = z.strictObject(
  {
    default_agent: z.optional(field({ ...text('agent'), description: 'The agent where none is named' })),
    max_parallel: z.optional(field({ ...wholeNumber(1), description: 'How many agents run at once (default: 8)' })),
    worktree: z.nullish(
      z.strictObject(
        {
          setup: z.optional(field({ ...text('command'), description: 'Run this first in each worktree' })),
          copy: z.optional(field({ ...texts('path'), description: 'Ignored files that each worktree gets' })),
        },
        MAPPING,
      ),
    ),
    docker: z.nullish(
      z.strictObject(
        {
          engine: z.optional(
            field({ ...oneOf(['docker', 'podman']), description: 'By default the first of these on PATH' }),
          ),
          image: z.optional(field({ ...imageName, description: 'The image where none is named' })),
          memory: z.optional(
            field({
              ...matching('size', /^[1-9]\d*[kmgKMG]$/, 'a size such as 512m or 4g'),
              description: 'For each container (default: 4g)',
            }),
          ),
          network: z.optional(field({ ...plainName, description: 'Such as host, none or one of yours' })),
        },
        MAPPING,
      ),
    ),
    hooks: z.nullish(z.array(hookSchema, 'takes a list, each with `on` and `run`, `url` or `telegram`')),
    board: z.nullish(
      z.record(z.string().check(z.regex(ENTRY_NAME)), entrySchema, 'takes names, each with its keys below it'),
    ),
    agents: z.nullish(
      z.record(z.string().check(z.regex(ID_PATTERN)), profileSchema, 'takes names, each with its keys below it'),
    ),
  },
  MAPPING,
);

export const KNOWN_KEYS: string[] = [
  ...Object.keys(configSchema.shape),
  ...[profileShape, entrySchema.shape, hookSchema.shape].flatMap(Object.keys),
];

export type Profile = z.infer<typeof profileSchema>;

export interface Config {
  default_agent?: string;
  max_parallel?: number;
  docker?: Partial<Pick<Container, 'engine' | 'image' | 'memory' | 'network'>>;
  worktree?: { setup?: string; copy?: string[] };
  /** By lower-case name. */
  agents: Record<string, Profile>;
  /** By dotted key, for errors that show only when a value is used. */
  lines: Record<string, number>;
  hooks?: Hook[];
  board?: Record<string, BoardEntry>;
}

export interface Persona extends Profile {
  instructions: string;
}
