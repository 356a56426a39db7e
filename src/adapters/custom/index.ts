import { wantsBypass } from '../../model/access.js';
import { SubagentError } from '../../model/error.js';
import type { AgentOptions } from '../../model/options.js';
import { type Custom, keepsSessions, type Request } from '../../model/request.js';
import { ACP_BRIDGE, type AcpSpec } from '../acp/spec.js';
import type { Adapter, Invocation, Start } from '../adapter.js';

const NEVER: (keyof AgentOptions)[] = [
  'fallback_model',
  'effort',
  'system_prompt',
  'own_agent',
  'session_id',
  'allowed_tools',
  'tools',
  'permission_mode',
  'sandbox',
];

/** Any CLI, from its command line and the format of its output. */
export function customAdapter(custom: Custom, format: string): Adapter {
  const isAcp = format === 'acp';
  const lacking: (keyof AgentOptions)[] = [
    ...NEVER,
    ...(isAcp || custom.args.some((arg) => arg.includes('{model}')) ? [] : (['model'] as const)),
    ...(keepsSessions({ custom, cli: format }) ? [] : (['resume'] as const)),
    ...(isAcp ? [] : (['fork_session'] as const)),
    ...(format === 'text' ? (['max_turns'] as const) : []),
  ];
  return {
    executable: custom.program,
    install: `Install ${custom.program}, or correct the agent's command`,
    login: `Log in to ${custom.program}, or name its key under env in its config`,
    credentials: () => [],
    meteredKeys: [],
    endpointVariables: [],
    credentialSource: () => undefined,
    models: { aliases: [] },
    wideningArgs: /(?!)/,
    unsupported: Object.fromEntries(
      lacking.map((key) => [key, "Pass the CLI's own flag with --arg, or put it in the agent's command"]),
    ),
    capsTurns: false,
    needsSessionId: custom.args.some((arg) => arg.includes('{session}')),
    ownSwitch: (options) => (wantsBypass(options) ? { typed: '--bypass', levels: ['full'] } : undefined),
    writingGrant: () => undefined,
    attaches: () => false,
    check: (request) => check(request, custom, isAcp),
    invoke: (start) => (isAcp ? invokeBridge : invokeDirectly)(start, start.request.custom ?? custom),
    promptPrefix: () => '',
  };
}

function check({ agent, access, options }: Request, { args }: Custom, isAcp: boolean): void {
  if (access === 'read' && !isAcp) {
    throw new SubagentError(
      'unsupported',
      `${agent} is a custom command, which cannot be held to --access read`,
      'Use a built-in agent, or --access edit',
    );
  }
  if (options.model === undefined && args.some((arg) => arg.includes('{model}'))) {
    throw new SubagentError(
      'invalid_usage',
      `The command of ${agent} has {model}, but no model is given`,
      'Add --model, or `model` to its config',
    );
  }
}

/** In one pass, so that a value which looks like a placeholder stays as it is. */
function fillIn(args: string[], { request, session, promptFile }: Start): string[] {
  const values: Record<string, string | undefined> = {
    prompt_file: promptFile,
    model: request.options.model,
    session: session?.id,
  };
  return args.map((arg) =>
    arg.replace(/\{(prompt_file|model|session)\}/g, (whole, name: string) => values[name] ?? whole),
  );
}

function invokeDirectly(start: Start, { args, resume_args = [] }: Custom): Invocation {
  return {
    args: [
      ...fillIn([...args, ...(start.session?.mode === 'resume' ? resume_args : [])], start),
      ...(start.request.options.arg ?? []),
    ],
    env: {},
    beforePrompt: start.instructions,
    ignoresStdin: args.some((arg) => arg.includes('{prompt_file}')),
  };
}

function invokeBridge(start: Start, { args }: Custom): Invocation {
  const { request, session, surroundings } = start;
  const { model, add_dir = [], allow_command = [], arg = [] } = request.options;
  const spec: AcpSpec = {
    command: [request.executable, ...fillIn(args, start), ...arg],
    access: request.access,
    cwd: request.cwd,
    writable: [request.cwd, ...add_dir, surroundings.temp],
    allow_command,
    model: args.some((word) => word.includes('{model}')) ? undefined : model,
    session: session && { id: session.id, mode: session.mode === 'fork' ? 'fork' : 'resume' },
  };
  return { isOwnCommand: true, args: [ACP_BRIDGE, JSON.stringify(spec)], env: {}, beforePrompt: start.instructions };
}
