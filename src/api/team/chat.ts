import { loadSetup } from '../../config/load.js';
import { observe } from '../../engine/observe.js';
import { checkSandbox } from '../../engine/sandbox.js';
import type { Draft } from '../../engine/submit.js';
import { findTask, goalsOf } from '../../engine/team/conversation.js';
import { misuse } from '../../model/error.js';
import { newKey } from '../../model/id.js';
import { CLI_BOUND_KEYS, without } from '../../model/merge.js';
import { flagOf } from '../../model/option.js';
import { type ChatOptions, SEND_OPTIONS, type SendOptions } from '../../model/options.js';
import type { State, Task } from '../../model/task.js';
import { type Seat, treeOf } from '../../model/team.js';
import { readGroup } from '../../store/groups.js';
import { keyOfName } from '../../store/names.js';
import { checkCosts } from '../costed.js';
import { type Job, planTask } from '../draft.js';
import { idOf } from '../entry.js';
import { place } from '../placement.js';
import { readPromptFrom } from '../prompt.js';
import type { SeveralReply } from '../response.js';
import { checkId, currentProject, currentRoot, selectIds } from '../select.js';
import { start } from '../start.js';
import { readVariables } from '../variables.js';
import { addressedTo, addresseeOf, sendToTeam } from './follow-up.js';

/** A conversation with a team, in which each thing that the user says is a goal. */
export class Chat {
  private constructor(
    private options: ChatOptions,
    /** The lead first. */
    readonly names: string[],
    /** Any of its goals, once it has one. */
    private anchor?: Task,
    /** Each goal takes it over, so that it always means the latest. */
    private readonly name: string = options.task_id ?? `chat-${newKey()}`,
  ) {}

  /** Refuses at once what would refuse the first message. */
  static async open(options: ChatOptions): Promise<Chat> {
    await checkSandbox();
    if (options.task_id !== undefined) checkId(options.task_id);
    if (options.resume === undefined) {
      const [{ team }] = (await plan('', options)).drafts as [Draft];
      return new Chat(options, (team as Seat).names);
    }
    const { goal } = addresseeOf(selectIds([options.resume])) ?? {};
    if (!goal)
      throw misuse(`${options.resume} is no chat and no team`, `subagent-cli send ${options.resume} -- MESSAGE`);
    const { names } = goal.team as Seat;
    const typed = [options.agent ?? names[0], ...(options.team?.flatMap((list) => list.split(',')) ?? names)];
    const isSame = [...new Set(typed.map((name) => name?.trim().toLowerCase()))].join() === names.join();
    const kept = [...Object.keys(SEND_OPTIONS), 'resume', 'max_cost', ...(isSame ? ['agent', 'team'] : [])];
    const [fixed] = Object.keys(without(options, kept));
    if (fixed) throw misuse(`A chat that is resumed keeps its ${flagOf(fixed)}`, `Leave ${flagOf(fixed)} out`);
    readVariables(options.env, goal.request.env);
    const isName = keyOfName(currentProject(), options.resume) !== undefined;
    return new Chat(options, names, goal, options.task_id ?? (isName ? options.resume : undefined));
  }

  /** Oldest first. */
  get goals(): Task[] {
    return this.anchor ? [...goalsOf(this.anchor)].reverse() : [];
  }

  get tasks(): Task[] {
    return this.goals.flatMap((goal) => treeOf(goal, findTask));
  }

  /** What `--resume` takes. */
  get id(): string | undefined {
    const [latest] = this.anchor ? goalsOf(this.anchor) : [];
    const group = latest && readGroup(latest.group);
    return group && idOf(group, currentProject());
  }

  /** What was typed after `chat --resume`, and bears on a goal that goes on. */
  get changes(): Omit<SendOptions, 'task_id'> & { max_cost?: number } {
    const { resume, env, max_cost } = this.options;
    // A new chat has its options in its roster.
    return resume ? without(this.options, ['resume', 'task_id', 'agent', 'team']) : { env, max_cost };
  }

  /** What `/resume` was given replaces what the chat was started with. */
  replaceOptions(typed: ChatOptions): void {
    const replaced = Object.entries(typed).filter(([key]) => key in this.options);
    this.options = { ...this.options, ...Object.fromEntries(replaced) };
  }

  /** Its last goal as it truly is. */
  async lastState(): Promise<State | undefined> {
    const [latest] = this.anchor ? goalsOf(this.anchor) : [];
    return latest && (await observe(latest.key))?.task.state;
  }

  /** Starts a goal for that member, and returns its key. */
  async say(member: string, text: string): Promise<{ key: string; warnings?: string[] }> {
    const prompt = await readPromptFrom(text, undefined);
    const [latest] = this.anchor ? goalsOf(this.anchor) : [];
    const changes = member === this.names[0] ? this.changes : without(this.changes, CLI_BOUND_KEYS);
    const { reply } = latest
      ? await sendToTeam({ goal: latest, member }, prompt, { ...changes, task_id: this.name, bg: true }, {})
      : await this.begin(member, prompt);
    const [key = ''] = selectIds([(reply as SeveralReply).group_id as string]).keys;
    if (!latest) this.anchor = findTask(key);
    return { key, warnings: latest ? undefined : reply.warnings };
  }

  private async begin(member: string, prompt: string): ReturnType<typeof start> {
    if (this.anchor) throw misuse('The tasks of this chat have been cleaned up', 'Start a new chat');
    const [root, project] = [currentRoot(), currentProject()];
    const setup = await loadSetup(root);
    const placed = await place(await plan(prompt, this.options), this.options, { setup, root });
    const drafts = placed.drafts.map((draft) => addressedTo(member, draft));
    return start({ ...placed, drafts, project, name: this.name }, setup, { bg: true }, {});
  }
}

async function plan(prompt: string, options: ChatOptions): Promise<Job> {
  const root = currentRoot();
  const context = { setup: await loadSetup(root), root };
  const asked = await planTask(options.agent, options, context);
  const { draft, givenEnv } = asked.draft.team
    ? asked
    : await planTask(options.agent, { ...options, team: [] }, context);
  if (options.max_cost) checkCosts(draft);
  return { drafts: [{ ...draft, prompt }], givenEnv, isGroup: true };
}
