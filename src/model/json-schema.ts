import { dereference, type Schema, type SchemaDraft, Validator } from '@cfworker/json-schema';
import { messageOf } from './error.js';

const SELF = { $ref: '#' };
const TYPE = { enum: ['array', 'boolean', 'integer', 'null', 'number', 'object', 'string'] };
const MANY: Schema = { type: 'array', items: SELF };
const NAMED: Schema = { type: 'object', additionalProperties: SELF };
const BOUNDS = ['imum', 'Length', 'Items', 'Properties'].flatMap((what) => [`min${what}`, `max${what}`]);

/** The validator takes any object for a schema, so the usual slips are looked for here. */
const SHAPE_OF_SCHEMAS: Schema = {
  type: ['object', 'boolean'],
  properties: {
    type: { anyOf: [TYPE, { type: 'array', items: TYPE }] },
    required: { type: 'array', items: { type: 'string' } },
    enum: { type: 'array' },
    pattern: { type: 'string', format: 'regex' },
    items: { anyOf: [SELF, MANY] },
    additionalProperties: SELF,
    not: SELF,
    uniqueItems: { type: 'boolean' },
    ...Object.fromEntries(BOUNDS.map((key) => [key, { type: 'number' }])),
    // They are switches in draft 4.
    ...Object.fromEntries(
      ['exclusiveMinimum', 'exclusiveMaximum'].map((key) => [key, { type: ['number', 'boolean'] }]),
    ),
    ...Object.fromEntries(['properties', '$defs', 'definitions'].map((key) => [key, NAMED])),
    ...Object.fromEntries(['allOf', 'anyOf', 'oneOf', 'prefixItems'].map((key) => [key, MANY])),
  },
};

const DRAFTS: [RegExp, SchemaDraft][] = [
  [/draft-04/, '4'],
  [/draft-0[67]/, '7'],
  [/2019-09/, '2019-09'],
];

/** What is wrong with the value, or `undefined`. */
export function mismatch(schema: object, value: unknown): string | undefined {
  const draft = DRAFTS.find(([pattern]) => pattern.test(String((schema as Schema).$schema)))?.[1] ?? '2020-12';
  try {
    const { errors } = new Validator(structuredClone(schema), draft, false).validate(value);
    // A parent's error only says that a child has one.
    const leaves = errors.filter(
      (error, index) => !errors[index + 1]?.keywordLocation.startsWith(`${error.keywordLocation}/`),
    );
    return (
      leaves
        .slice(0, 10)
        .map(({ instanceLocation, error }) => `${instanceLocation}: ${error}`)
        .join(' ') || undefined
    );
  } catch (error) {
    return messageOf(error);
  }
}

export function flawOf(schema: object): string | undefined {
  const flaw = mismatch(SHAPE_OF_SCHEMAS, schema);
  if (flaw) return flaw;
  try {
    const parts = dereference(structuredClone(schema));
    const isLoose = (part: Schema | boolean): part is Schema =>
      typeof part === 'object' && !!part.$ref && !((part.__absolute_ref__ ?? part.$ref) in parts);
    const loose = Object.values(parts).find(isLoose);
    return loose && `its $ref ${loose.$ref} leads nowhere in the file`;
  } catch (error) {
    return messageOf(error);
  }
}
