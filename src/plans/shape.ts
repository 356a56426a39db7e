import * as z from 'zod/mini';
import { field, fields, MAPPING } from '../config/shape.js';
import { ID_PATTERN } from '../model/id.js';
import { text, texts } from '../model/option.js';
import { DEFAULTABLE_OPTIONS, GROUP_OPTIONS, RUN_OPTIONS, SPREAD_OPTIONS } from '../model/options.js';

export const ID = {
  description: 'Its task_id',
  json: { type: ['string', 'number'], pattern: ID_PATTERN.source },
  expects: '1 to 64 of A-Z a-z 0-9 . _ -, starting with a letter or digit',
  parse: (given: unknown) =>
    /string|number/.test(typeof given) && ID_PATTERN.test(String(given)) ? String(given) : undefined,
};
const IDS = {
  description: "It starts from these tasks' merged changes, and is skipped if one did not complete",
  json: { type: ['array', 'string', 'number'], items: ID.json },
  expects: 'a list of ids',
  parse(given: unknown) {
    const ids = (typeof given === 'string' ? given.split(',').map((id) => id.trim()) : [given].flat()).map(ID.parse);
    return ids.every((id) => id !== undefined) ? ids : undefined;
  },
};
export const AGENTS = {
  ...SPREAD_OPTIONS.agent,
  json: texts('').json,
  expects: 'a name, or a list of names',
  parse: (given: unknown) => texts('').parse(given)?.join(),
};
export const NO_REVIEW = '';
const REVIEW = {
  ...RUN_OPTIONS.review,
  json: { anyOf: [RUN_OPTIONS.review.json, { const: false }] },
  expects: 'an agent, or false',
  parse: (given: unknown) => (given === false ? NO_REVIEW : text('').parse(given)),
};
export const ENV = {
  ...RUN_OPTIONS.env,
  json: {
    anyOf: [
      RUN_OPTIONS.env.json,
      { type: 'object', additionalProperties: { type: ['string', 'number', 'boolean', 'null'] } },
    ],
  },
  expects: 'lines of `NAME: value`, or a list of NAME=VALUE',
  parse(given: unknown) {
    const isMapping = typeof given === 'object' && !Array.isArray(given);
    if (isMapping && Object.values(given as object).some((value) => value && typeof value === 'object'))
      return undefined;
    return texts('').parse(
      isMapping
        ? Object.entries(given as object).map(([name, value]) => (value === null ? name : `${name}=${value}`))
        : given,
    );
  },
};

const shared = {
  ...fields({ ...DEFAULTABLE_OPTIONS, ...SPREAD_OPTIONS, prompt_file: RUN_OPTIONS.prompt_file }),
  agent: z.optional(field(AGENTS)),
  env: z.optional(field(ENV)),
  review: z.optional(field(REVIEW)),
  verify: z.optional(field({ ...RUN_OPTIONS.verify, expects: 'a command; "exit 0" always passes' })),
  prompt: z.optional(
    field({
      ...text(''),
      description: 'The task. {item} and {result:ID} are filled in',
      expects: 'text that is not empty and has no NUL; quote it if it starts with { or holds ": "',
    }),
  ),
};
const [id, whole] = [z.optional(field(ID)), fields(GROUP_OPTIONS)];
export const taskSchema = z.strictObject({ ...shared, id, task_id: id, after: z.optional(field(IDS)) }, MAPPING);
export const planSchema = z.strictObject(
  {
    ...shared,
    ...whole,
    task_id: id,
    $schema: z.optional(z.string()),
    defaults: z.nullish(z.strictObject({ ...shared, ...whole }, MAPPING)),
    tasks: z.array(z.unknown(), 'takes a list of tasks').check(z.minLength(1, 'is empty')),
  },
  'takes `tasks:` with a list below it',
);
export const KNOWN_KEYS = [...Object.keys(planSchema.shape), 'id', 'after'];
