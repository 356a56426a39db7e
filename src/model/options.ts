import { ACCESS_LEVELS } from './access.js';
import { ISOLATIONS } from './isolation.js';
import {
  agentNames,
  dollars,
  duration,
  imageName,
  MAX_CHARS,
  type OptionTable,
  type OptionValues,
  oneOf,
  onOff,
  plainName,
  queueName,
  text,
  texts,
  wholeNumber,
} from './option.js';
import { ID_OPTIONS } from './verb-options.js';

/** Options that shape how the CLI is run. They are stored with the task, and `resume` can change them. */
export const AGENT_OPTIONS = {
  access: { ...oneOf(ACCESS_LEVELS), description: 'What the agent may change (default: edit)' },
  add_dir: { ...texts('dir'), description: 'One more folder that counts as the workspace' },
  model: { ...text('name'), aliases: ['-m'], description: 'The model, as the CLI names it' },
  fallback_model: { ...text('name'), description: "The CLI's own second choice, for an overloaded model" },
  effort: { ...text('level'), description: 'How hard the model thinks, as the CLI names it' },
  system_prompt: { ...text('text'), takesFlags: true, description: "Replace the CLI's system prompt" },
  append_system_prompt: { ...text('text'), takesFlags: true, description: 'Add to the system prompt' },
  files: { ...texts('a,b'), description: 'Send these files with the prompt' },
  own_agent: { ...text('name'), description: "One of the CLI's own agents" },
  session_id: { ...text('uuid'), description: 'The id for the new session' },
  resume: { ...text('session'), description: 'Continue this session of the CLI' },
  fork_session: { ...onOff, description: 'With --resume: continue in a copy' },
  max_turns: { ...wholeNumber(1), description: 'Fail after this many model turns' },
  allowed_tools: { ...texts('tools'), description: 'Grant these tools, such as "WebFetch,Bash(npm test)"' },
  // An empty list would count as no limit.
  tools: { ...texts('tools', 1), description: 'Offer only these tools' },
  allow_command: { ...texts('command'), description: 'Under edit, the agent may run this, with any further arguments' },
  persona: { ...text('name'), description: "That persona's instructions and defaults" },
  on_limit: { ...oneOf(['fail', 'wait']), description: 'At a usage limit: fail (default), or wait and continue' },
  no_api_key: { ...onOff, description: 'Hide metered keys, so that the subscription login pays' },
  timeout: { ...duration, description: 'Longest running time; time in the queue is free (default: none)' },
  idle_timeout: { ...duration, description: 'Longest silence (default: 30m; 0: none)' },
  permission_mode: { ...text('mode'), description: "The CLI's own permission mode, in place of --access" },
  sandbox: { ...text('mode'), description: "The CLI's own sandbox mode, in place of --access" },
  bypass: { ...onOff, description: "The CLI's own switch that turns off all checks" },
  skip_permissions: { ...onOff, description: 'The same as --bypass' },
  skip_git_check: { ...onOff, description: "Turn off the CLI's own check for a git repository" },
  isolation: { ...oneOf(ISOLATIONS), description: 'Run with a private home, in a screen session, or in a container' },
  image: { ...imageName, description: 'With --isolation docker: the image' },
  container_name: { ...plainName, description: "With --isolation docker: the container's name" },
  screen_name: { ...plainName, description: "With --isolation screen: the session's name" },
  arg: { ...texts('argument'), takesFlags: true, description: 'One more argument for the CLI, typed as --arg=X' },
} satisfies OptionTable;

/** Where a task works and what it must pass. They are stored with it too, and no CLI sees them. */
export const WORK_OPTIONS = {
  worktree: { ...onOff, description: 'Work in a git worktree (the default for a group with several writers)' },
  in_place: { ...onOff, description: 'Work in the folder itself' },
  setup: { ...text('command'), description: 'Run this first; a worktree then gets no copy of node_modules' },
  verify: { ...text('command'), description: 'The work must pass this command' },
  review: { ...text('agent'), description: 'This agent must approve the diff' },
  retries: { ...wholeNumber(0), description: 'How often what failed a check goes back to the author (default: 2)' },
  approval: { ...onOff, description: 'Hold the work until `approve`' },
  approval_timeout: { ...duration, description: 'Cancel work that is not approved within this time' },
  repo: { ...text('owner/name|url'), aliases: ['-r'], description: "Work on this remote repository's default branch" },
  issue: { ...wholeNumber(1), aliases: ['-i'], description: 'Quote this issue and its comments in the prompt' },
  pr: { ...onOff, description: 'Once the gates have passed, push a branch and open a pull request' },
  queue: { ...queueName, description: "Run on that queue's workers, in worktrees; see `worker`" },
  team: { ...texts('a,b'), description: 'The agent leads these, and they hand each other work with @name' },
  max_hops: { ...wholeNumber(1), description: 'With --team: fail past this many messages (default: 30)' },
} satisfies OptionTable;

/** Overrides what a profile says about them. */
export const NO_WORK_OPTIONS: OptionValues<typeof WORK_OPTIONS> = Object.fromEntries(
  Object.keys(WORK_OPTIONS).map((key) => [key, undefined]),
);

/** Options that a profile or a persona may give a default. */
export const DEFAULTABLE_OPTIONS = {
  cwd: { ...text('dir'), aliases: ['--workdir', '--dir'], description: 'Where the agent works (default: here)' },
  read_only: { ...onOff, aliases: ['--plan-only'], description: 'The same as --access read' },
  schema: { ...text('file'), description: 'The answer must match this JSON Schema; it gets one turn for repair' },
  fallback: { ...texts('a,b'), description: 'On a login, quota, network or server failure, go on with these agents' },
  ...WORK_OPTIONS,
  ...AGENT_OPTIONS,
} satisfies OptionTable;

const START_OPTIONS = {
  env: { ...texts('name[=value]'), description: 'One more variable for the CLI; its value is never stored' },
  max_chars: MAX_CHARS,
} satisfies OptionTable;

const SUBMIT_OPTIONS = {
  task_id: { ...text('id'), description: 'A name for the task within this project' },
  bg: { ...onOff, aliases: ['--background'], description: 'Return at once' },
  prompt_file: { ...text('file'), description: 'Read the prompt from this file, or from stdin with -' },
} satisfies OptionTable;

/** Each makes several tasks of one prompt. */
export const SPREAD_OPTIONS = {
  agent: { ...agentNames, description: 'The agent; several each get the prompt' },
  each: { ...texts('glob'), description: 'A task for each file that matches, as {item} in the prompt' },
  each_line: { ...text('file'), description: 'A task for each line of this file, or of stdin with -, as {item}' },
} satisfies OptionTable;

const CAP_OPTIONS = {
  max_parallel: { ...wholeNumber(1), description: "How many of the group's tasks run at once" },
  max_cost: { ...dollars, description: 'Once the group has cost this much, nothing new starts' },
} satisfies OptionTable;

export const GROUP_OPTIONS = {
  ...CAP_OPTIONS,
  apply: { ...onOff, description: 'Work in worktrees and, once all tasks have completed, `apply` them' },
} satisfies OptionTable;

export const RUN_OPTIONS = {
  ...SPREAD_OPTIONS,
  plan: { ...text('file'), description: 'A graph of tasks, in YAML, JSON or JSON Lines; - for stdin' },
  ...GROUP_OPTIONS,
  ...SUBMIT_OPTIONS,
  dry_run: { ...onOff, description: 'Print the commands and the graph; start and store nothing' },
  ...DEFAULTABLE_OPTIONS,
  ...START_OPTIONS,
} satisfies OptionTable;

const { cwd, schema, fallback, persona, session_id, resume, fork_session, files, ...UNBOUND_OPTIONS } =
  DEFAULTABLE_OPTIONS;
const { worktree, in_place, approval, repo, issue, isolation, team, queue, ...CHANGEABLE_OPTIONS } = UNBOUND_OPTIONS;
const { verify, review, retries, pr, max_hops } = WORK_OPTIONS;
const { model, effort, max_turns, timeout, idle_timeout, on_limit, image } = AGENT_OPTIONS;

export const RESUME_OPTIONS = {
  wait: { ...onOff, description: 'Wait for the outcome, as `run` does' },
  bg: { ...onOff, description: 'Return at once (the default)' },
  ...CHANGEABLE_OPTIONS,
  ...CAP_OPTIONS,
  ...START_OPTIONS,
} satisfies OptionTable;

export const SEND_OPTIONS = {
  fork: { ...onOff, description: 'Continue in a copy of the session' },
  rebase: { ...onOff, description: 'After a conflict or a failed apply: first put its work on the new base' },
  ...SUBMIT_OPTIONS,
  ...{ model, effort, max_turns, timeout, idle_timeout, on_limit, files, schema, verify, review, retries, pr },
  max_hops,
  ...START_OPTIONS,
} satisfies OptionTable;

export const CHAT_OPTIONS = {
  agent: { ...text('name'), description: 'The lead' },
  resume: { ...text('id'), description: 'Continue this chat, or this team' },
  ...{ task_id: SUBMIT_OPTIONS.task_id, cwd, fallback, persona, team, worktree, repo, issue, isolation, queue },
  ...CHANGEABLE_OPTIONS,
  ...CAP_OPTIONS,
  env: START_OPTIONS.env,
} satisfies OptionTable;

export const REVIEW_OPTIONS = {
  agent: { ...agentNames, description: 'The reviewers' },
  base: { ...text('ref'), description: 'Review all since this branch or commit (default: uncommitted changes)' },
  task: { ...text('id'), description: "Review this task's change" },
  task_id: SUBMIT_OPTIONS.task_id,
  bg: SUBMIT_OPTIONS.bg,
  ...{ model, effort, max_turns, timeout, idle_timeout, on_limit, persona, fallback, isolation, image },
  ...START_OPTIONS,
} satisfies OptionTable;

export const APPLY_OPTIONS = {
  verify: { ...text('command'), description: "The merged whole must pass this (default: the tasks' own --verify)" },
  branch: {
    ...text('name'),
    description: 'Land as a commit for each task on this branch, and leave your files alone',
  },
  check: { ...onOff, description: 'Only tell whether it would land' },
  force: { ...onOff, description: 'Also land the work of tasks that failed or were cancelled' },
  again: { ...onOff, description: 'Merge the whole change, also what has landed before' },
  undo: { ...onOff, description: 'Take back an apply that was interrupted' },
  env: { ...RUN_OPTIONS.env, description: 'One more variable for the check' },
  ...ID_OPTIONS,
} satisfies OptionTable;

export type ApplyOptions = OptionValues<typeof APPLY_OPTIONS>;

export const APPROVE_OPTIONS = {
  reject: { ...onOff, description: 'Cancel it instead' },
  wait: RESUME_OPTIONS.wait,
  ...START_OPTIONS,
  ...ID_OPTIONS,
} satisfies OptionTable;

export type ApproveOptions = OptionValues<typeof APPROVE_OPTIONS>;

export type ChatOptions = OptionValues<typeof CHAT_OPTIONS>;
export type ReviewOptions = OptionValues<typeof REVIEW_OPTIONS>;
export type AgentOptions = OptionValues<typeof AGENT_OPTIONS & typeof WORK_OPTIONS>;
export type DefaultableOptions = OptionValues<typeof DEFAULTABLE_OPTIONS>;
export type RunOptions = OptionValues<typeof RUN_OPTIONS>;
export type ResumeOptions = OptionValues<typeof RESUME_OPTIONS>;
export type SendOptions = OptionValues<typeof SEND_OPTIONS>;
