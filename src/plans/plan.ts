import { checkShape } from '../config/shape.js';
import { isWider } from '../model/access.js';
import { SubagentError } from '../model/error.js';
import { MAX_GROUP_TASKS } from '../model/limits.js';
import { defined, mergeOptions, without } from '../model/merge.js';
import { GROUP_OPTIONS, RUN_OPTIONS, type RunOptions } from '../model/options.js';
import { type Brief, tooManyTasks } from './brief.js';
import { expandEnv, mergeEnv } from './env.js';
import { ID, KNOWN_KEYS, NO_REVIEW, planSchema, taskSchema } from './shape.js';
import { readSource } from './source.js';

export interface Plan {
  briefs: Brief[];
  /** For the group as a whole. */
  options: RunOptions;
}

/** The plan's defaults yield to what was `typed`, and that yields to a task's own keys. One that a program built has no `file`. */
export function parsePlan(file: string | undefined, content: string, typed: RunOptions): Plan {
  const invalidAt = (line: number, problem: string): SubagentError =>
    file
      ? new SubagentError('invalid_plan', `${file}, line ${line}: ${problem}`, `Correct line ${line} of ${file}`)
      : new SubagentError('invalid_plan', problem, 'Correct the plan');
  const { value, lineOf } = readSource(content, invalidAt);
  const isList = Array.isArray(value);
  const listed = isList ? value : (value as { tasks?: unknown } | null)?.tasks;
  if (Array.isArray(listed) && listed.length > MAX_GROUP_TASKS) throw tooManyTasks();
  const {
    tasks,
    defaults,
    $schema: _,
    ...top
  } = checkShape(planSchema, isList ? { tasks: value } : (value ?? {}), KNOWN_KEYS, (keys, problem) =>
    invalidAt(lineOf(keys), `${keys.join('.') || 'the plan'} ${problem}`),
  );
  const { prompt: usualPrompt, ...options } = [defined(defaults ?? {}), typed].reduce<typeof top>(
    mergeOptions,
    defined(top),
  );
  const envAt = (keys: string[], env: string[] | undefined): string[] | undefined =>
    expandEnv(env, (problem) => invalidAt(lineOf(keys), problem));
  const usual = {
    ...without(options, [...Object.keys(GROUP_OPTIONS), 'plan', 'task_id']),
    approval: defaults?.approval,
    env: mergeEnv(
      mergeEnv(envAt(['env'], top.env), envAt(['defaults', 'env'], defaults?.env), defaults?.arg),
      typed.env,
      typed.arg,
    ),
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
    if (typeof entry === 'string' && /^(id|prompt|prompt_file)(:[^ \n]|\uff1a)/.test(entry))
      throw invalid(undefined, 'a key needs a plain colon and a plain space after it');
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
        env: mergeEnv(
          usual.env,
          expandEnv(own.env, (problem) => invalid('env', problem)),
          own.arg,
        ),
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
