import * as z from 'zod/mini';
import { checkShape, field, fields, MAPPING } from '../config/shape.js';
import { isWider } from '../model/access.js';
import { SubagentError } from '../model/error.js';
import { ID_PATTERN } from '../model/id.js';
import { MAX_GROUP_TASKS } from '../model/limits.js';
import { defined, mergeOptions, without } from '../model/merge.js';
import { text, texts } from '../model/option.js';
import { DEFAULTABLE_OPTIONS, GROUP_OPTIONS, RUN_OPTIONS, type RunOptions, SPREAD_OPTIONS } from '../model/options.js';
import { type Brief, tooManyTasks } from './brief.js';
import { readSource } from './source.js';

const ID = {
  expects: '1 to 64 of A-Z a-z 0-9 . _ -, starting with a letter or digit',
  parse: (given: unknown) =>
    /string|number/.test(typeof given) && ID_PATTERN.test(String(given)) ? String(given) : undefined,
};
const IDS = {
  expects: 'a list of ids',
  parse(given: unknown) {
    const ids = (typeof given === 'string' ? given.split(',').map((id) => id.trim()) : [given].flat()).map(ID.parse);
    return ids.every((id) => id !== undefined) ? ids : undefined;
  },
};
const AGENTS = { expects: 'a name, or a list of names', parse: (given: unknown) => texts('').parse(given)?.join() };
const NO_REVIEW = '';
const REVIEW = {
  expects: 'an agent, or false',
  parse: (given: unknown) => (given === false ? NO_REVIEW : text('').parse(given)),
};
const ENV = {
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
  verify: z.optional(field({ ...text(''), expects: 'a command; "exit 0" always passes' })),
  prompt: z.optional(field({ ...text(''), expects: 'text; quote it if it starts with { or holds ": "' })),
};
const [id, whole] = [z.optional(field(ID)), fields(GROUP_OPTIONS)];
const taskSchema = z.strictObject({ ...shared, id, task_id: id, after: z.optional(field(IDS)) }, MAPPING);
const planSchema = z.strictObject(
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
const KNOWN_KEYS = [...Object.keys(planSchema.shape), 'id', 'after'];

export interface Plan {
  briefs: Brief[];
  /** For the group as a whole. */
  options: RunOptions;
}

/** The plan's defaults yield to what was `typed`, and that yields to a task's own keys. */
export function parsePlan(file: string, content: string, typed: RunOptions): Plan {
  const invalidAt = (line: number, problem: string, action = `Correct line ${line} of ${file}`): SubagentError =>
    new SubagentError('invalid_plan', `${file}, line ${line}: ${problem}`, action);
  const { value, lineOf } = readSource(content, invalidAt);
  const isList = Array.isArray(value);
  const {
    tasks,
    defaults,
    $schema: _,
    ...top
  } = checkShape(planSchema, isList ? { tasks: value } : (value ?? {}), KNOWN_KEYS, (keys, problem) =>
    invalidAt(lineOf(keys), `${keys.join('.') || 'the plan'} ${problem}`),
  );
  if (tasks.length > MAX_GROUP_TASKS) throw tooManyTasks();
  const { prompt: usualPrompt, ...options } = [defined(defaults ?? {}), typed].reduce<typeof top>(
    mergeOptions,
    defined(top),
  );
  const usual = {
    ...without(options, [...Object.keys(GROUP_OPTIONS), 'plan', 'task_id']),
    approval: defaults?.approval,
  };
  const isHeldWhole = typed.approval ?? top.approval;
  const briefs = tasks.map((entry, index): Brief => {
    const given = (typeof entry === 'string' ? { prompt: entry } : entry) as Record<string, unknown> | null;
    const label = `task ${ID.parse(given?.id ?? given?.task_id) ?? index + 1}`;
    const lineFor = (key: PropertyKey = ''): number => {
      const isInherited = given?.[key as string] === undefined && defaults && key in defaults && !(key in typed);
      return lineOf(isInherited ? ['defaults', key] : [...(isList ? [] : ['tasks']), index, key]);
    };
    const invalid = (key: PropertyKey | undefined, problem: string): SubagentError =>
      invalidAt(lineFor(key), `${label}: ${problem}`);
    const {
      id,
      task_id,
      after = [],
      prompt,
      ...own
    } = checkShape(taskSchema, given, KNOWN_KEYS, ([key = 'it'], problem) =>
      invalid(
        key,
        `${String(key)} ${key in RUN_OPTIONS && !(key in taskSchema.shape) ? 'is for the whole group, not for one task' : problem}`,
      ),
    );
    const ceiling = typed.read_only ? 'read' : typed.access;
    const ownSwitch = (['permission_mode', 'sandbox', 'bypass', 'skip_permissions'] as const).some((key) => own[key]);
    if (ceiling && (ownSwitch || (own.access && isWider(own.access, ceiling))))
      throw invalid('access', `it asks for other access than the --access ${ceiling} that was typed`);
    const merged = mergeOptions<RunOptions>(defined(usual), defined(own));
    return {
      id: id ?? task_id,
      prompt: prompt ?? (own.prompt_file ? undefined : usualPrompt),
      after,
      isHeldWhole,
      options: {
        ...merged,
        prompt_file: prompt ? own.prompt_file : merged.prompt_file,
        ...(merged.review === NO_REVIEW && { review: undefined }),
        env: usual.env ? [...usual.env, ...(own.env ?? [])] : own.env,
      },
      blame(error, key = keyIn(error)) {
        const isPlans = error.error === 'invalid_usage' || /no agent named/.test(error.detail);
        const { detail, action } = invalid(key, error.detail);
        return new SubagentError(isPlans ? 'invalid_plan' : error.error, detail, error.action || action);
      },
    };
  });
  return { briefs, options };
}

/** The key that a refusal is about, where it names a flag or an agent. */
function keyIn({ error, detail }: SubagentError): string | undefined {
  return error === 'agent_not_found' ? 'agent' : /--([a-z-]+)/.exec(detail)?.[1]?.replaceAll('-', '_');
}
