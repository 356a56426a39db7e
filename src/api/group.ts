import { hash } from 'node:crypto';
import { carriedSize, type GivenEnv } from '../engine/given-env.js';
import type { Draft } from '../engine/submit.js';
import { SubagentError } from '../model/error.js';
import { ID_PATTERN } from '../model/id.js';
import { checkItemCommands } from '../model/item-command.js';
import {
  MAX_DEPENDENCIES,
  MAX_GIVEN_ENV_BYTES,
  MAX_GROUP_TASKS,
  MAX_PLAN_BYTES,
  MAX_PROMPT_BYTES,
} from '../model/limits.js';
import { without } from '../model/merge.js';
import type { RunOptions } from '../model/options.js';
import type { Request } from '../model/request.js';
import { bytesWithItem } from '../model/template.js';
import { type Brief, tooManyTasks } from '../plans/brief.js';
import { tooMuchEnv } from '../plans/env.js';
import { inOrder } from '../plans/order.js';
import type { Plan } from '../plans/plan.js';
import { type Job, type JobContext, type Planned, planTask } from './draft.js';
import { itemsOf } from './items.js';
import { place } from './placement.js';
import { Prompts } from './prompts.js';
import { readTextFile, tooLarge } from './text-file.js';

/** Turns a plan, `--each` or several agents into tasks. All is checked before anything starts. */
export async function planGroup(
  typedPrompt: string | undefined,
  typed: RunOptions,
  context: JobContext,
  inlinePlan?: string,
): Promise<Job> {
  if ([!inlinePlan && typed.plan, typed.prompt_file, typed.each_line].filter((file) => file === '-').length > 1)
    throw new SubagentError('invalid_usage', 'Two options would both read stdin', 'Give one of them a file');
  const { briefs, options }: Plan =
    typed.plan === undefined
      ? { briefs: [{ prompt: typedPrompt, after: [], options: typed, blame: (error) => error }], options: typed }
      : await readPlan(typed.plan, typedPrompt, typed, inlinePlan);
  const [prompted, prompts] = [[] as Brief[], new Prompts(typed.plan !== undefined)];
  for (const brief of briefs) prompted.push(await blaming(brief, () => prompts.fill(brief)));
  const builder = new GroupBuilder(context, options.task_id);
  for (const brief of inOrder(prompted)) await blaming(brief, () => builder.add(brief));
  const { drafts, givenEnv, origins } = builder;
  const job = { drafts, givenEnv, isGroup: true, name: options.task_id };
  return place(job, options, context, (index, error) => origins[index]?.blame(error) ?? error);
}

async function readPlan(
  file: string,
  typedPrompt: string | undefined,
  typed: RunOptions,
  inline?: string,
): Promise<Plan> {
  if (typedPrompt !== undefined || typed.prompt_file || typed.each || typed.each_line) {
    throw new SubagentError(
      'invalid_usage',
      '--plan takes no prompt and no --each beside it',
      "Give them as keys of the plan's tasks",
    );
  }
  const content = inline ?? (await readTextFile('--plan', file, MAX_PLAN_BYTES));
  if (inline && Buffer.byteLength(content) > MAX_PLAN_BYTES) throw tooLarge('The plan is', MAX_PLAN_BYTES);
  return (await import('../plans/plan.js')).parsePlan(
    inline ? undefined : file === '-' ? 'The plan' : file,
    content,
    typed,
  );
}

async function blaming<Result>(brief: Brief, act: () => Promise<Result>): Promise<Result> {
  return act().catch((error) => {
    throw error instanceof SubagentError ? brief.blame(error) : error;
  });
}

function checkFilledSize(prompt: string, items: string[]): void {
  const longest = items.reduce((most, item) => Math.max(most, Buffer.byteLength(item)), 0);
  if (bytesWithItem(prompt, longest) > MAX_PROMPT_BYTES)
    throw new SubagentError(
      'limit_exceeded',
      'With its {item}, a prompt is larger than 10 MB',
      'Name {item} less often',
    );
}

class GroupBuilder {
  readonly drafts: Draft[] = [];
  /** The brief that each draft came from. */
  readonly origins: Brief[] = [];
  readonly givenEnv: GivenEnv = {};
  private readonly places = new Map<string, number[]>();
  private readonly names: Set<string | undefined>;
  /** Most tasks of a plan have the same options, and checking those reads files. */
  private readonly planned = new Map<string, Planned>();
  private readonly envIds = new Map<string, number>();
  private readonly sessions = new Set<string>();
  private dependencies = 0;
  private envBytes = 0;

  constructor(
    private readonly context: JobContext,
    groupName: string | undefined,
  ) {
    this.names = new Set([groupName]);
  }

  async add(brief: Brief): Promise<void> {
    const { id, prompt = '', quotes = [], options } = brief;
    const agents: Planned['draft'][] = [];
    for (const agent of options.agent?.split(',') ?? [undefined]) agents.push(await this.plan(agent, options));
    const items = await itemsOf(options, ((agents[0] as Draft).chain[0] as Request).cwd);
    for (const { chain } of items ? agents : []) checkItemCommands((chain[0] as Request).options);
    if (items) checkFilledSize(prompt, items);
    const count = agents.length * (items?.length ?? 1);
    if (this.drafts.length + count > MAX_GROUP_TASKS) throw tooManyTasks();
    const after = brief.after.flatMap((input) => this.places.get(input) ?? []);
    this.dependencies += after.length * count;
    if (this.dependencies > MAX_DEPENDENCIES)
      throw new SubagentError(
        'limit_exceeded',
        'A plan has 200,000 dependencies at most',
        'Put one task between two large stages',
      );
    const quoted = after.length > 0 ? quotes.map((input) => [input, this.places.get(input)]) : [];
    const links = {
      after: after.length > 0 ? after : undefined,
      results: quoted.length > 0 ? Object.fromEntries(quoted) : undefined,
    };
    const first = this.drafts.length;
    for (const item of items ?? [undefined]) {
      for (const draft of agents) {
        const name = id && (items || count > 1 ? `${id}.${this.drafts.length - first + 1}` : id);
        this.claim(name, draft.chain[0] as Request);
        const needs_approval = draft.needs_approval ?? ((brief.isHeldWhole && after.length === 0) || undefined);
        this.drafts.push({ ...draft, ...links, prompt, item, name, needs_approval });
        this.origins.push(brief);
      }
    }
    if (id)
      this.places.set(
        id,
        Array.from({ length: count }, (_, offset) => first + offset),
      );
  }

  private async plan(agent: string | undefined, given: RunOptions): Promise<Planned['draft']> {
    const options = without(given, ['agent', 'each', 'each_line', 'prompt_file']);
    // A key with no value turns a profile's default off.
    const whole = JSON.stringify([agent, options, Object.keys(options)]);
    // V8 hashes a long key by its length alone, so a map of many would be searched one by one.
    const identity = whole.length > 10_000 ? hash('sha256', whole) : whole;
    const env = JSON.stringify(options.env ?? []);
    const env_id = this.envIds.getOrInsert(env, this.envIds.size) || undefined;
    const planned = this.planned.get(identity) ?? (await planTask(agent, options, { ...this.context, env_id }));
    this.planned.set(identity, planned);
    const added = Object.entries(planned.givenEnv).filter(([key]) => !Object.hasOwn(this.givenEnv, key));
    if (added.length > 0) this.envBytes += carriedSize(Object.fromEntries(added));
    if (this.envBytes > MAX_GIVEN_ENV_BYTES) throw tooMuchEnv();
    Object.assign(this.givenEnv, planned.givenEnv);
    return planned.draft;
  }

  private claim(name: string | undefined, { options }: Request): void {
    if (name !== undefined && (this.names.has(name) || !ID_PATTERN.test(name))) {
      const problem = this.names.has(name)
        ? 'is also that of the group or of another task'
        : 'is longer than 64 characters';
      throw new SubagentError('invalid_usage', `the id ${name} ${problem}`, 'Choose another id');
    }
    this.names.add(name);
    const session = options.fork_session ? undefined : (options.resume ?? options.session_id);
    if (session && this.sessions.has(session))
      throw new SubagentError(
        'invalid_usage',
        'Several tasks cannot share a session',
        'Leave out --resume and --session-id',
      );
    if (session) this.sessions.add(session);
  }
}
