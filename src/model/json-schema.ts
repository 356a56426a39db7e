import { unescape as percentDecoded } from 'node:querystring';
import { type Schema, type SchemaDraft, type SchemaObject, Validator } from '@cfworker/json-schema';
import { messageOf } from './error.js';

const SELF = { $ref: '#' };
const TYPE = { enum: ['array', 'boolean', 'integer', 'null', 'number', 'object', 'string'] };
const MANY: Schema = { type: 'array', items: SELF };
const NAMED: Schema = { type: 'object', additionalProperties: SELF };
const BOUNDS = ['imum', 'Length', 'Items', 'Properties'].flatMap((what) => [`min${what}`, `max${what}`]);

/** The validator takes any object for a schema, so the usual slips are looked for here. */
const SHAPE_OF_SCHEMAS: SchemaObject = {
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

/** A small schema can ask for billions of checks, and its supervisor has other tasks. */
const MAX_EVALUATIONS = 20_000_000;

/** The library refuses a `$schema` of draft 6, one that is not spelt exactly, and a pasted part that has its own. */
function undeclared(schema: object): [schema: SchemaObject, draft: SchemaDraft | undefined] {
  const text = JSON.stringify(schema, (key, value) =>
    key === '$schema' && typeof value === 'string' ? undefined : value,
  );
  const named = DRAFTS.find(([pattern]) => pattern.test(String((schema as SchemaObject).$schema)))?.[1];
  // As in OpenAPI 3.0.
  return [JSON.parse(text), /"exclusiveM(in|ax)imum":(true|false)/.test(text) ? '4' : named];
}

function validatorOf(schema: SchemaObject, defaultDraft: SchemaDraft | undefined): Validator {
  return new Validator(schema, { defaultDraft, shortCircuit: false, maxEvaluations: MAX_EVALUATIONS });
}

/** What is wrong with the value, or `undefined`. */
export function mismatch(schema: object, value: unknown): string | undefined {
  try {
    const { errors } = validatorOf(...undeclared(schema)).validate(value);
    // A parent's error only says that a child has one.
    const leaves = errors.filter(
      (error, index) => !errors[index + 1]?.keywordLocation.startsWith(`${error.keywordLocation}/`),
    );
    return (
      leaves
        .slice(0, 10)
        .map(({ instanceLocation, error }) => `${percentDecoded(instanceLocation)}: ${error}`)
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
    const [root, draft] = undeclared(schema);
    const validator = validatorOf(root, draft);
    const loose = referrersIn(root).find((part) => isLoose(validator, part));
    return loose && `its $ref ${loose.$ref} leads nowhere in the file`;
  } catch (error) {
    return messageOf(error);
  }
}

function isLoose(validator: Validator, part: { $ref: string }): boolean {
  try {
    return validator.resolve(part.$ref, part) === undefined;
  } catch {
    return false; // It is data, or stands under a keyword that the library does not know.
  }
}

function referrersIn(part: unknown): { $ref: string }[] {
  if (typeof part !== 'object' || part === null) return [];
  const inner = Object.values(part).flatMap(referrersIn);
  return '$ref' in part && typeof part.$ref === 'string' ? [part as { $ref: string }, ...inner] : inner;
}
